#include <krylith/sell.hpp>

#include <cassert>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});
  const kl::Sell<double> S = kl::to_sell(A, {.slice = 2, .threads_per_row = 1, .sort_window = 1});
  assert(S.options().slice == 2 && S.slice_offsets().to_vector() == std::vector({0, 4}) && S.row_order().size() == 0);
  assert(S.columns().to_vector() == std::vector({0, 1, 2, -1}));
  assert(kl::to_csr(kl::transpose(S.to(kl::Executor::cpu()))).columns().to_vector() == std::vector({0, 1, 0}));
  assert(kl::conjugate_transpose(S).rows() == 3);
}

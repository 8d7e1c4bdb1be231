#include <krylith/hyb.hpp>

#include <cassert>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});
  const kl::Hyb<double> H = kl::to_hyb(A, {.width = 1});
  assert(H.ell().width() == 1 && H.coo().nnz() == 1 && H.values().to_vector() == std::vector<double>({1, 3, 2}));
  assert(kl::to_csr(kl::transpose(H.to(kl::Executor::cpu()))).columns().to_vector() == std::vector({0, 1, 0}));
  assert(kl::conjugate_transpose(H).rows() == 3);
}

#include <krylith/bsr.hpp>

#include <cassert>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::cpu();
  const int block_offsets[] = {1, 2};
  const int block_columns[] = {1};
  const double values[] = {1, 2, 3, 4};
  const auto A = kl::Bsr<double>::view(exec, 2, 2, block_offsets, block_columns, values,
                                       {.block_size = 2, .order = kl::BlockOrder::column_major}, kl::IndexBase::one);
  assert(A.options().block_size == 2 && A.block_offsets().to_vector() == std::vector({0, 1}));

  const kl::Bsr<double> B =
      kl::to_bsr(A.to(kl::Executor::best()), {.block_size = 2, .order = kl::BlockOrder::row_major});
  assert(B.values().to_vector() == std::vector<double>({1, 3, 2, 4}));

  const auto C = kl::Bsr<double>::from_arrays(2, 2, B.block_offsets(), B.block_columns(), B.values(), B.options());
  assert(kl::transpose(C).values().to_vector() == std::vector<double>({1, 2, 3, 4}));
  assert(kl::conjugate_transpose(C).nnz() == 4);
}

#include <krylith/cusparse.hpp>

#include <cassert>

namespace kl = krylith;

int main() {
  if (kl::Executor::gpu_count() == 0) return 77;
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});

  const kl::CusparseMatrix csr = kl::to_cusparse(A);
  assert(kl::view_cusparse_csr<double>(exec, csr.get()).values().data() == A.values().data());
  assert(kl::view_cusparse_coo<double>(exec, kl::to_cusparse(kl::to_coo(A)).get()).nnz() == 3);
  assert(kl::to_cusparse(kl::to_sell(A)).rows() == 2);

  const kl::Bsr<double> B = kl::to_bsr(A, {.block_size = 2});
  const kl::CusparseMatrix bsr = kl::to_cusparse(B);
  const auto view = kl::view_cusparse_bsr<double>(exec, bsr.get(), B.block_offsets().data(), B.block_columns().data(),
                                                  2, CUSPARSE_ORDER_ROW);
  assert(bsr.cols() == 4 && view.values().data() == B.values().data());
}

// Takes a cuSPARSE CSR descriptor, converts it to BSR with blocks that don't divide its size, and multiplies.

#include <iostream>
#include <krylith/cusparse.hpp>
#include <krylith/krylith.hpp>

namespace kl = krylith;

int main() try {
  // What a program that uses cuSPARSE already has: arrays on the GPU, and their descriptor.
  const auto exec = kl::Executor::best();
  auto offsets = kl::Array<int>::from_vector(exec, {0, 3, 5, 7, 7, 7});
  auto columns = kl::Array<int>::from_vector(exec, {0, 2, 3, 0, 1, 0, 3});
  auto values = kl::Array<double>::from_vector(exec, {.333, 1, .5, .333, 1, .333, .5});
  cusparseSpMatDescr_t descriptor = nullptr;
  cusparseCreateCsr(&descriptor, 5, 5, 7, offsets.data(), columns.data(), values.data(), CUSPARSE_INDEX_32I,
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);

  const auto A = kl::to_bsr(kl::view_cusparse_csr<double>(exec, descriptor), {.block_size = 2});
  cusparseDestroySpMat(descriptor);
  std::cout << "on " << exec.name() << ": " << A.describe() << '\n';

  // The vectors keep their own length, 5.
  auto y = kl::Dense<double>::zeros(exec, 5);
  A.apply(kl::Dense<double>::from_vector(exec, {1, 2, 3, 4, 5}), y);
  std::cout << "A x =";
  for (const double entry : y.to_vector()) std::cout << ' ' << entry;
  std::cout << '\n';

  if (exec.is_gpu()) {
    const kl::CusparseMatrix theirs = kl::to_cusparse(A);  // theirs.get() is the descriptor
    std::cout << "cuSPARSE sees it padded to " << theirs.rows() << " x " << theirs.cols() << '\n';
  }

  kl::axpy(-1.0, kl::Dense<double>::from_vector(exec, {5.333, 2.333, 2.333, 0, 0}), y);
  return kl::norm(y) < 1e-14 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

#include "core/instantiate.hpp"
#include "formats/csr_kernel.hpp"
#include "formats/cuda/csr_rows.cuh"

// The scalar and vector kernels: a fixed number of threads to each row.

namespace krylith::detail::cuda {
namespace {

template <class T, class I, class Y>
__global__ void __launch_bounds__(block_size) multiply_rows(CsrView<T, I> A, int lanes, Product<T, Y> product) {
  if (product.unwanted()) return;
  for_each_row_sum<Y>(A, product.x, lanes, [&](std::int64_t row, Y sum) { product.store(row, sum); });
}

template <class T, class I>
__global__ void __launch_bounds__(block_size)
    multiply_rows_with_dots(CsrView<T, I> A, int lanes, Product<T> product, FusedDots<T> dots) {
  if (product.unwanted()) return;
  Dots<T> sums;
  for_each_row_sum<T>(A, {product.x.data}, lanes, [&](std::int64_t row, T sum) {
    sums.add(dots.w[row], sum);
    product.y.data[row] = sum;
  });
  sums = sum_block(sums);
  if (threadIdx.x == 0) dots.partials[blockIdx.x] = sums;
}

template <class T, class I>
class RowKernel final : public CsrKernel<T> {
 public:
  RowKernel(Executor exec, const CsrView<T, I>& A, int lanes) : exec_(std::move(exec)), A_(A), lanes_(lanes) {}

  void multiply(const Product<T>& product) const override { run(product); }
  void multiply_wide(const Product<T, Wide<T>>& product) const override { run(product); }

  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    const auto kernel = multiply_rows_with_dots<T, I>;
    const int blocks = std::min(resident_blocks_for(exec_, kernel, A_.rows * lanes_), dots.capacity);
    launch(exec_, {.blocks = dim3(blocks)}, kernel, A_, lanes_, product, dots);
    return blocks;
  }

 private:
  template <class Y>
  void run(const Product<T, Y>& product) const {
    launch(exec_, {.blocks = dim3(blocks_for(A_.rows * lanes_))}, multiply_rows<T, I, Y>, A_, lanes_, product);
  }

  Executor exec_;
  CsrView<T, I> A_;
  int lanes_;
};

}  // namespace

template <class T, class I>
CsrKernelPtr<T> make_row_kernel(const Executor& exec, const CsrView<T, I>& A, int lanes) {
  return std::make_unique<RowKernel<T, I>>(exec, A, lanes);
}

#define KRYLITH_INSTANTIATE(T, I) \
  template CsrKernelPtr<Native<T>> make_row_kernel(const Executor&, const CsrView<Native<T>, I>&, int);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cuda

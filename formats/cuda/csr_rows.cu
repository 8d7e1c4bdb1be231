#include "core/instantiate.hpp"
#include "formats/csr_kernel.hpp"
#include "formats/cuda/csr_rows.cuh"

// The scalar and vector kernels: a fixed number of threads to each row.

namespace krylith::detail::cuda {
namespace {

template <class T, class I, class Y, class Threads>
__global__ void __launch_bounds__(block_size) multiply_rows(CsrView<T, I> A, Threads threads, Product<T, Y> product) {
  const std::int64_t thread = thread_index();
  if (product.unwanted() || thread >= threads.count) return;
  const Y sum = sum_row<Y>(A, product.x, threads, thread);
  if (threads.leads(thread, A.rows)) product.store(threads.row(thread), sum);
}

/// A block takes `share` consecutive threads' work, in rounds. The cap on registers keeps five blocks resident.
template <class T, class I, class Threads>
__global__ void __maxnreg__(is_complex<T> || sizeof(I) > 4 ? 128 : 48)
    multiply_rows_with_dots(CsrView<T, I> A, Threads threads, std::int64_t share, Product<T> product,
                            FusedDots<T> dots) {
  if (product.unwanted()) return;
  Dots<T> sums;
  const std::int64_t end = min(threads.count, (blockIdx.x + 1) * share);
#pragma unroll 1
  for (std::int64_t thread = blockIdx.x * share + threadIdx.x; thread < end; thread += block_size) {
    store_row_with_dots(A, product.x.data, product.y.data, dots.w, threads, thread, sums);
  }
  sums = sum_block(sums);
  if (threadIdx.x == 0) dots.partials[blockIdx.x] = sums;
}

/// Calls use(threads) with the number of lanes as a constant.
template <int Shift = 0, class Use>
void with_constant_lanes(RowThreads<> threads, const Use& use) {
  if (threads.shift == Shift) return use(RowThreads<std::integral_constant<int, Shift>>{threads.count, {}});
  if constexpr (1 << Shift < warp_size) with_constant_lanes<Shift + 1>(threads, use);
}

template <class T, class I>
class RowKernel final : public CsrKernel<T> {
 public:
  RowKernel(Executor exec, const CsrView<T, I>& A, int lanes)
      : exec_(std::move(exec)), A_(A), threads_(row_threads(A.rows, lanes)) {}

  void multiply(const Product<T>& product) const override { run(product); }
  void multiply_precisely(const Product<T, Precise<T>>& product) const override { run(product); }

  // Many short blocks keep the GPU working on one stretch of the matrix, where resident ones drift apart and lose 20%.
  // Two rounds halve the cost of the sums, once there are blocks enough to fill the GPU.
  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    const int single_rounds = blocks_for(threads_.count);
    const int rounds = std::max(single_rounds > max_blocks ? 2 : 1, ceil_div(single_rounds, dots.capacity));
    const int blocks = ceil_div(single_rounds, rounds);
    with_constant_lanes(threads_, [&]<class Threads>(Threads threads) {
      launch(exec_, {.blocks = dim3(blocks)}, multiply_rows_with_dots<T, I, Threads>, A_, threads,
             std::int64_t{rounds} * block_size, product, dots);
    });
    return blocks;
  }

 private:
  template <class Y>
  void run(const Product<T, Y>& product) const {
    with_constant_lanes(threads_, [&]<class Threads>(Threads threads) {
      launch(exec_, {.blocks = dim3(blocks_for(threads_.count))}, multiply_rows<T, I, Y, Threads>, A_, threads,
             product);
    });
  }

  Executor exec_;
  CsrView<T, I> A_;
  RowThreads<> threads_;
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

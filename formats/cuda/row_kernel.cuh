#pragma once

#include "formats/cuda/rows.cuh"
#include "formats/kernels/product_kernel.hpp"

// A fixed number of threads to each row: CSR's scalar and vector kernels, and that of each padded layout.

namespace krylith::detail::cuda {

/// Several columns. `lanes` is the number of threads that work together when there is one column. Given a w,
/// it returns how many parts of the dots it wrote, or 0 if it did nothing for lack of room.
template <class T, class View>
int multiply_block(const Executor& exec, const View& A, int lanes, const BlockProduct<T>& product,
                   const FusedDots<T>& dots);

template <class View>
inline constexpr bool is_csr = false;

template <class T, class I>
inline constexpr bool is_csr<CsrView<T, I>> = true;

template <class T, class View, class Y, class Threads>
__global__ void __launch_bounds__(block_size) multiply_rows(View A, Threads threads, Product<T, Y> product) {
  const std::int64_t thread = thread_index();
  if (product.unwanted() || thread >= threads.count) return;
  const Y sum = sum_row<Y>(A, product.x, threads, thread);
  if (threads.leads(thread, A.rows)) product.store(A.target(threads.row(thread)), sum);
}

/// Few enough to keep four or five blocks resident, where that spills next to nothing.
template <class T, class View>
inline constexpr int max_registers =
    is_complex<T> || std::is_same_v<View, CsrView<T, std::int64_t>> ? 128 : (is_csr<View> ? 48 : 64);

/// A block takes `share` consecutive threads' work, in rounds.
template <class T, class View, class Threads>
__global__ void __maxnreg__((max_registers<T, View>))
    multiply_rows_with_dots(View A, Threads threads, std::int64_t share, Product<T> product, FusedDots<T> dots) {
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

/// Threads is RowThreads, or a type with the same interface and a `sum_row` of its own.
template <class T, class View, class Y, class Threads>
void launch_rows(const Executor& exec, const View& A, Threads threads, const Product<T, Y>& product) {
  launch(exec, {.blocks = dim3(blocks_for(threads.count))}, multiply_rows<T, View, Y, Threads>, A, threads, product);
}

template <class T, class View, class Threads>
class RowKernel final : public ProductKernel<T> {
 public:
  RowKernel(Executor exec, const View& A, Threads threads) : exec_(std::move(exec)), A_(A), threads_(threads) {}

  void multiply(const Product<T>& product) const override { launch_rows(exec_, A_, threads_, product); }
  void multiply_precisely(const Product<T, Precise<T>>& product) const override {
    launch_rows(exec_, A_, threads_, product);
  }
  void multiply_block(const BlockProduct<T>& product) const override {
    cuda::multiply_block(exec_, A_, threads_.lanes(), product, {});
  }
  int multiply_block_with_dots(const BlockProduct<T>& product, const FusedDots<T>& dots) const override {
    return cuda::multiply_block(exec_, A_, threads_.lanes(), product, dots);
  }

  // Many short blocks keep the GPU working on one stretch of the matrix, where resident ones drift apart and lose 20%.
  // Two rounds halve the cost of the sums, once there are blocks enough to fill the GPU.
  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    const int single_rounds = blocks_for(threads_.count);
    const int rounds = std::max(single_rounds > max_blocks ? 2 : 1, ceil_div(single_rounds, dots.capacity));
    const int blocks = ceil_div(single_rounds, rounds);
    launch(exec_, {.blocks = dim3(blocks)}, multiply_rows_with_dots<T, View, Threads>, A_, threads_,
           std::int64_t{rounds} * block_size, product, dots);
    return blocks;
  }

 private:
  Executor exec_;
  View A_;
  Threads threads_;
};

template <class T, class View, class Threads>
KernelPtr<T> row_kernel(const Executor& exec, const View& A, Threads threads) {
  return std::make_unique<RowKernel<T, View, Threads>>(exec, A, threads);
}

/// Up to `MostConstant` lanes, each number of them has a kernel of its own, which saves registers. The rest share one.
template <int MostConstant, class T, int Shift = 0, class View>
KernelPtr<T> row_kernel_with_lanes(const Executor& exec, const View& A, int lanes) {
  const RowThreads<> threads = row_threads(A.rows, lanes);
  if constexpr (1 << Shift > MostConstant) {
    return row_kernel<T>(exec, A, threads);
  } else {
    if constexpr (1 << Shift < warp_size) {
      if (threads.shift > Shift) return row_kernel_with_lanes<MostConstant, T, Shift + 1>(exec, A, lanes);
    }
    return row_kernel<T>(exec, A, RowThreads<std::integral_constant<int, Shift>>{threads.count, {}});
  }
}

}  // namespace krylith::detail::cuda

#pragma once

#include "core/numbers/divisor.hpp"
#include "formats/cuda/rows.cuh"
#include "formats/packed/product.hpp"

// A row of a packed product, in the terms of rows.cuh: a thread to each row, and every warp on whole lines of values.

namespace krylith::detail::cuda {

/// A thread asks for several entries before it uses any. `Depth` is 2 in a kernel that has few threads and registers
/// to spare, which then asks for about twice as many diagonals.
template <class T, class Layout, class Values, int Depth = 1>
struct PackedView : Layout, InOrder {
  Values values;
  packed::RemainderSums<T> remainder;
};

using OneLane = RowThreads<std::integral_constant<int, 0>>;

inline OneLane threads_for(const packed::DiagonalLayout& A) { return {row_threads(A.rows, 1).count, {}}; }

/// Row i of whole diagonals. Columns are unsigned, so that one test finds those beyond either edge.
template <int Depth, class T, class Values>
__device__ __forceinline__ T sum_diagonals(const packed::DiagonalLayout& A, Values values, Column<const T> x,
                                           unsigned i) {
  constexpr int at_once = Depth == 1 ? 4 : 7;
  const std::int64_t pitch = A.pitch();
  T sum = 0;
#pragma unroll 1
  for (int first = 0; first < A.count; first += at_once) {
    T entries[at_once];
    T factors[at_once];
#pragma unroll
    for (int u = 0; u < at_once; ++u) {
      const int d = first + u;
      const unsigned j = d < A.count ? i + __ldg(A.offsets + d) : ~0U;
      const bool inside = j < static_cast<unsigned>(A.cols);
      entries[u] = inside ? values[d * pitch + i] : T{0};
      factors[u] = inside ? x[j] : T{0};
    }
#pragma unroll
    for (int u = 0; u < at_once; ++u) sum += entries[u] * factors[u];
  }
  return sum;
}

/// Row i of their upper half. Each diagonal is read together with its mirror image, which other threads are then
/// reading too. In the order of the columns, the cache would have lost it by the second time.
template <int Depth, class T, class Values>
__device__ __forceinline__ T sum_mirrored_diagonals(const packed::DiagonalLayout& A, Values values, Column<const T> x,
                                                    unsigned i) {
  constexpr int at_once = 2 * Depth;
  const std::int64_t pitch = A.pitch();
  const std::int32_t* offsets = A.offsets + A.mirrored();
  const int stored = A.count - A.mirrored();
  T sum = 0;
#pragma unroll 1
  for (int first = 0; first < stored; first += at_once) {
    T entries[at_once], images[at_once];
    T right[at_once], left[at_once];
#pragma unroll
    for (int u = 0; u < at_once; ++u) {
      const int d = first + u;
      const unsigned offset = d < stored ? __ldg(offsets + d) : 1U << 31U;
      const bool has_image = offset != 0 && offset <= i;
      const bool inside = i + offset < static_cast<unsigned>(A.cols);
      entries[u] = inside ? values[d * pitch + i] : T{0};
      right[u] = inside ? x[i + offset] : T{0};
      images[u] = has_image ? values[d * pitch + (i - offset)] : T{0};
      left[u] = has_image ? x[i - offset] : T{0};
    }
#pragma unroll
    for (int u = 0; u < at_once; ++u) {
      sum += entries[u] * right[u];
      sum += packed::as_seen(A.mirror, images[u]) * left[u];
    }
  }
  return sum;
}

template <class Y, class T, class Values, int Depth>
__device__ __forceinline__ T sum_row(const PackedView<T, packed::DiagonalLayout, Values, Depth>& A, Column<const T> x,
                                     OneLane /*threads*/, std::int64_t thread) {
  if (thread >= A.rows) return 0;
  const auto i = static_cast<unsigned>(thread);
  const T remainder = A.remainder.of_row(i);
  return remainder + (A.mirror == Mirror::none ? sum_diagonals<Depth>(A, A.values, x, i)
                                               : sum_mirrored_diagonals<Depth>(A, A.values, x, i));
}

/// A block of threads to each window, and to each row within the matrix's blocks.
struct WindowThreads {
  static_assert(packed::window_height == block_size && packed::slice_height == warp_size);

  std::int64_t count;
  Divisor block;

  constexpr int b() const { return block.value(); }
  constexpr int divided(int n) const { return block.quotient(n); }

  constexpr int window(std::int64_t thread) const { return divided(static_cast<int>(thread / block_size)); }
  constexpr int row_in_block(std::int64_t thread) const {
    return static_cast<int>(thread / block_size) - window(thread) * b();
  }
  constexpr std::int64_t block_row(std::int64_t thread) const {
    return std::int64_t{window(thread)} * block_size + (thread & (block_size - 1));
  }

  constexpr std::int64_t row(std::int64_t thread) const { return block_row(thread) * b() + row_in_block(thread); }
  constexpr bool leads(std::int64_t thread, std::int64_t rows) const { return row(thread) < rows; }
};

inline WindowThreads threads_for(const packed::BlockLayout& A) { return {A.stored_rows(), Divisor(A.b)}; }

/// The row that was sorted into this thread's place in the window.
template <class T, class Values>
__device__ __forceinline__ T sum_sorted_row(const PackedView<T, packed::BlockLayout, Values>& A, Column<const T> x,
                                            WindowThreads threads, std::int64_t thread) {
  constexpr int at_once = in_flight<T>;
  const int b = threads.b();
  const std::int32_t* slice = A.slice_offsets + threads.block_row(thread) / warp_size;
  const int first_block = slice[0] + static_cast<int>(threadIdx.x % warp_size);
  const int length = (slice[1] - slice[0]) / warp_size * b;
  const std::int64_t first_slot = A.slot(first_block, threads.row_in_block(thread), 0);
  const std::int32_t* columns = A.columns + first_block;

  T sum = 0;
#pragma unroll 1
  for (int first = 0; first < length; first += at_once) {
    int blocks[at_once];
    T entries[at_once];
    T factors[at_once];
#pragma unroll
    for (int u = 0; u < at_once; ++u) {
      const int k = first + u;
      const int place = threads.divided(k) * warp_size;
      blocks[u] = k < length ? columns[place] : 0;
      entries[u] = k < length ? A.values[first_slot + std::int64_t{k} * b * warp_size] : T{0};
    }
#pragma unroll
    for (int u = 0; u < at_once; ++u) {
      const int k = first + u;
      factors[u] = k < length ? x[(blocks[u] - threads.divided(k)) * b + k] : T{0};
    }
#pragma unroll
    for (int u = 0; u < at_once; ++u) sum += entries[u] * factors[u];
  }
  return sum;
}

/// The whole block must call. Its sums go back to the order of the rows through shared memory.
template <class Y, class T, class Values>
__device__ __forceinline__ T sum_row(const PackedView<T, packed::BlockLayout, Values>& A, Column<const T> x,
                                     WindowThreads threads, std::int64_t thread) {
  __shared__ Uninitialized<T, block_size> sorted;
  const unsigned rank = A.ranks[threads.block_row(thread)];
  const T remainder = threads.leads(thread, A.rows) ? A.remainder.of_row(threads.row(thread)) : T{0};
  const T sum = sum_sorted_row(A, x, threads, thread);
  __syncthreads();  // an earlier call may still be reading
  sorted[threadIdx.x] = sum;
  __syncthreads();
  return remainder + sorted[rank];
}

}  // namespace krylith::detail::cuda

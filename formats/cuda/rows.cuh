#pragma once

#include <bit>
#include <type_traits>

#include "core/cuda/reduction.cuh"
#include "core/memory/strided.hpp"
#include "core/numbers/sums.hpp"
#include "formats/layouts/csr.hpp"

namespace krylith::detail::cuda {

/// The threads that a matrix needs: 2^shift neighbouring lanes to each row, in whole warps, since warps shuffle.
/// Shift is an int, or a std::integral_constant where registers are scarce.
template <class Shift = int>
struct RowThreads {
  std::int64_t count;
  Shift shift;

  constexpr int lanes() const { return 1 << shift; }
  constexpr std::int64_t row(std::int64_t thread) const { return thread >> shift; }
  constexpr int lane(std::int64_t thread) const { return static_cast<int>(thread) & (lanes() - 1); }

  /// Whether `thread` is the one that gets its row's sum.
  constexpr bool leads(std::int64_t thread, std::int64_t rows) const { return lane(thread) == 0 && row(thread) < rows; }
};

inline RowThreads<> row_threads(std::int64_t rows, int lanes) {
  return {ceil_div<std::int64_t>(rows * lanes, warp_size) * warp_size, std::countr_zero<unsigned>(lanes)};
}

/// Each x waits for its column, so a lane asks for so many entries before it uses the first.
template <class T>
inline constexpr int in_flight = is_complex<T> ? 4 : 6;

/// One lane's share of a row of A x: every `lanes`th entry.
template <class Y, class T, class I, class X>
__device__ __forceinline__ Y sum_share(const CsrView<T, I>& A, Column<const X> x, std::int64_t row, int lane,
                                       int lanes) {
  const I end = A.offsets[row + 1];
  Y sum{};
#pragma unroll 1
  for (I left = end - A.offsets[row] - lane; left > 0; left -= in_flight<T> * lanes) {
    const I* next_columns = A.columns + (end - left);
    const T* next_values = A.values + (end - left);
    I columns[in_flight<T>];
    T values[in_flight<T>];
    X factors[in_flight<T>];
#pragma unroll
    for (int u = 0; u < in_flight<T>; ++u) {
      const int k = u * lanes;
      columns[u] = k < left ? next_columns[k] : 0;
      values[u] = k < left ? next_values[k] : T{0};
    }
#pragma unroll
    for (int u = 0; u < in_flight<T>; ++u) factors[u] = u * lanes < left ? x[columns[u]] : X{0};
#pragma unroll
    for (int u = 0; u < in_flight<T>; ++u) sum += static_cast<Y>(values[u]) * static_cast<Y>(factors[u]);
  }
  return sum;
}

/// The same in a padded layout. Values are asked for beside their columns, before it is known which are padding.
template <class Y, class T, class Layout>
__device__ __forceinline__ Y sum_share(const MatrixView<T, Layout>& A, Column<const T> x, std::int64_t position,
                                       int lane, int lanes) {
  const auto row = A.row(position);
  Y sum{};
#pragma unroll 1
  for (int left = row.length - lane; left > 0; left -= in_flight<T> * lanes) {
    int columns[in_flight<T>];
    T values[in_flight<T>];
    T factors[in_flight<T>];
#pragma unroll
    for (int u = 0; u < in_flight<T>; ++u) {
      const int k = u * lanes;
      columns[u] = k < left ? row.column(row.length - left + k) : -1;
      values[u] = k < left ? A.values[row.slot(row.length - left + k)] : T{0};
    }
#pragma unroll
    for (int u = 0; u < in_flight<T>; ++u) factors[u] = columns[u] >= 0 ? x[columns[u]] : T{0};
#pragma unroll
    for (int u = 0; u < in_flight<T>; ++u) {
      sum += static_cast<Y>(columns[u] >= 0 ? values[u] : T{0}) * static_cast<Y>(factors[u]);
    }
  }
  return sum;
}

/// A row of A x, in the thread that leads it. The whole warp must call.
template <class Y, class T, class View, class Threads>
__device__ __forceinline__ Y sum_row(const View& A, Column<const T> x, Threads threads, std::int64_t thread) {
  const std::int64_t row = threads.row(thread);
  return sum_lanes(row < A.rows ? sum_share<Y>(A, x, row, threads.lane(thread), threads.lanes()) : Y{0},
                   threads.lanes());
}

/// The same row, stored in y and added to the dots with w.
template <class T, class View, class Threads>
__device__ __forceinline__ void store_row_with_dots(const View& A, const T* x, T* y, const T* w, Threads threads,
                                                    std::int64_t thread, Dots<T>& dots) {
  const bool leads = threads.leads(thread, A.rows);
  const T w_i = leads ? w[A.target(threads.row(thread))] : T{0};  // asked for early, so that it arrives with the row
  const T y_i = sum_row<T>(A, Column<const T>{x}, threads, thread);
  if (!leads) return;
  dots.add(w_i, y_i);
  y[A.target(threads.row(thread))] = y_i;
}

}  // namespace krylith::detail::cuda

#pragma once

#include <type_traits>

#include "core/cuda/reduction.cuh"
#include "core/strided.hpp"
#include "formats/csr_view.hpp"

#ifndef KRYLITH_IN_FLIGHT
#define KRYLITH_IN_FLIGHT 4
#endif

namespace krylith::detail::cuda {

/// One lane's share of a row of A x: every `lanes`th entry.
template <class Y, class T, class I>
__device__ __forceinline__ Y sum_share(const CsrView<T, I>& A, Column<const T> x, std::int64_t row, int lane,
                                       int lanes) {
  // Each x waits for its column, so a lane asks for several entries before it uses the first.
  constexpr int in_flight = KRYLITH_IN_FLIGHT;
  using Position = std::make_unsigned_t<I>;  // may step past the largest I
  const Position end = A.offsets[row + 1];
  Y sum = 0;
  for (Position first = static_cast<Position>(A.offsets[row]) + lane; first < end; first += in_flight * lanes) {
    I columns[in_flight];
    T values[in_flight];
    T factors[in_flight];
#pragma unroll
    for (int u = 0; u < in_flight; ++u) {
      const Position k = first + u * lanes;
      columns[u] = k < end ? A.columns[k] : -1;
      values[u] = k < end ? A.values[k] : T{0};
    }
#pragma unroll
    for (int u = 0; u < in_flight; ++u) factors[u] = columns[u] >= 0 ? x[columns[u]] : T{0};
#pragma unroll
    for (int u = 0; u < in_flight; ++u) sum += static_cast<Y>(values[u]) * static_cast<Y>(factors[u]);
  }
  return sum;
}

/// Calls use(row, that row of A x) for every row. The whole grid must call, and `lanes` threads share each row.
template <class Y, class T, class I, class Use>
__device__ __forceinline__ void for_each_row_sum(const CsrView<T, I>& A, Column<const T> x, int lanes, Use use) {
  const int shift = __ffs(lanes) - 1;
  const int lane = static_cast<int>(threadIdx.x) & (lanes - 1);
  // Whole warps go round together, since they shuffle.
  const std::int64_t end = ceil_div<std::int64_t>(A.rows << shift, warp_size) * warp_size;
  for (std::int64_t thread = thread_index(); thread < end; thread += thread_count()) {
    const std::int64_t row = thread >> shift;
    const Y sum = sum_lanes(row < A.rows ? sum_share<Y>(A, x, row, lane, lanes) : Y{0}, lanes);
    if (row < A.rows && lane == 0) use(row, sum);
  }
}

}  // namespace krylith::detail::cuda

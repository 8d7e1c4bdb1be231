#include <bit>

#include "core/cuda/reduction.cuh"
#include "formats/layouts/all.hpp"
#include "formats/product_kernel.hpp"

// A matrix in any layout times several columns. A block of threads takes some rows and one tile of the columns. The
// blocks for one set of rows are neighbours, so all but the first find the matrix in the cache.

namespace krylith::detail::cuda {
namespace {

/// A row has a team of neighbouring threads: `lanes` share its entries, and `groups` for each lane share the columns.
struct Teams {
  int group_shift;
  int size_shift;  ///< a team is at most a warp
  unsigned tiles;

  constexpr int groups() const { return 1 << group_shift; }
  constexpr int size() const { return 1 << size_shift; }
  constexpr int lanes() const { return size() >> group_shift; }
  constexpr int rows_a_block() const { return block_size >> size_shift; }
};

/// A row with more entries than this for each lane would hold up its team's block, so the whole block takes it.
constexpr int most_entries_a_lane = 128;

template <class T, int Width>
struct ColumnSums {
  T of[Width];

  __device__ void operator+=(const ColumnSums& other) {
#pragma unroll
    for (int c = 0; c < Width; ++c) of[c] += other.of[c];
  }
};

/// A thread's columns of the product: Width of them, `step` apart, as far as there are any.
template <class T, int Width>
struct ColumnShare {
  const BlockProduct<T>& product;
  std::int64_t first;
  int step;

  __device__ std::int64_t column(int c) const { return first + std::int64_t{c} * step; }

  /// Over every `lanes`th entry of a row.
  template <class Row>
  __device__ __forceinline__ ColumnSums<T, Width> sum(const Row& row, const T* values, int lane, int lanes) const {
    using I = decltype(row.length);
    constexpr int in_flight = std::clamp<int>(64 / (Width * sizeof(T)), 1, 4);
    ColumnSums<T, Width> sums{};
#pragma unroll 1
    for (I left = row.length - lane; left > 0; left -= in_flight * lanes) {
      I columns[in_flight];
      T entries[in_flight];
#pragma unroll
      for (int u = 0; u < in_flight; ++u) {
        const int k = u * lanes;
        columns[u] = k < left ? row.column(row.length - left + k) : -1;
        entries[u] = k < left ? values[row.slot(row.length - left + k)] : T{0};
      }
#pragma unroll
      for (int u = 0; u < in_flight; ++u) {
        const T entry = columns[u] >= 0 ? entries[u] : T{0};
#pragma unroll
        for (int c = 0; c < Width; ++c) {
          sums.of[c] +=
              entry * (columns[u] >= 0 && column(c) < product.columns ? product.x(columns[u], column(c)) : T{0});
        }
      }
    }
    return sums;
  }

  __device__ __forceinline__ void store(std::int64_t i, const ColumnSums<T, Width>& sums) const {
#pragma unroll
    for (int c = 0; c < Width; ++c) {
      if (column(c) < product.columns) product.column(column(c)).store(i, sums.of[c]);
    }
  }
};

/// The rows of the block that `is_long` marks, one after another, with every thread.
template <class T, int Width, class View>
__device__ void multiply_long_rows(const View& A, Teams teams, const ColumnShare<T, Width>& share,
                                   std::int64_t first_row, bool is_long) {
  constexpr int warps = block_size / warp_size;
  __shared__ unsigned long_in_warp[warps];
  __shared__ ColumnSums<T, Width> totals[warp_size];
  const int thread = static_cast<int>(threadIdx.x);
  const unsigned marks = __ballot_sync(whole_warp, is_long && thread % teams.size() == 0);
  if (thread % warp_size == 0) long_in_warp[thread / warp_size] = marks;
  __syncthreads();

  for (int warp = 0; warp < warps; ++warp) {
    for (unsigned left = long_in_warp[warp]; left != 0; left &= left - 1) {
      const std::int64_t position =
          first_row + ((warp * warp_size + __ffs(static_cast<int>(left)) - 1) >> teams.size_shift);
      auto sums = share.sum(A.row(position), A.values, thread >> teams.group_shift, block_size >> teams.group_shift);
      sums = sum_lanes(sums, warp_size, teams.groups());
      // The warps add theirs in turn, from the last, so that the first ends with the total.
      for (int turn = warps - 1; turn >= 0; --turn) {
        if (const int group = thread - turn * warp_size; group >= 0 && group < teams.groups()) {
          if (turn < warps - 1) sums += totals[group];
          totals[group] = sums;
        }
        __syncthreads();
      }
      if (thread < teams.groups()) share.store(A.target(position), sums);
    }
  }
}

template <class T, int Width, class View>
__global__ void __launch_bounds__(block_size) multiply_columns(View A, Teams teams, BlockProduct<T> product) {
  const int thread = static_cast<int>(threadIdx.x);
  const std::int64_t first_row = std::int64_t{blockIdx.x / teams.tiles} * teams.rows_a_block();
  const std::int64_t first_column = std::int64_t{blockIdx.x % teams.tiles} * Width * teams.groups();
  const ColumnShare<T, Width> share{product, first_column + (thread & (teams.groups() - 1)), teams.groups()};
  const std::int64_t position = first_row + (thread >> teams.size_shift);
  const int lane = (thread & (teams.size() - 1)) >> teams.group_shift;

  ColumnSums<T, Width> sums{};
  bool is_long = false;
  if (position < A.rows) {
    const auto row = A.row(position);
    is_long = row.length > most_entries_a_lane * teams.lanes();
    if (!is_long) sums = share.sum(row, A.values, lane, teams.lanes());
  }
  sums = sum_lanes(sums, teams.size(), teams.groups());
  if (position < A.rows && !is_long && lane == 0) share.store(A.target(position), sums);
  if (__syncthreads_or(is_long) != 0) multiply_long_rows(A, teams, share, first_row, is_long);
}

template <int Width, class T, class View>
void launch_teams(const Executor& exec, const View& A, int lanes, unsigned groups, BlockProduct<T> product) {
  const int group_shift = std::countr_zero(groups);
  Teams teams{group_shift, std::countr_zero(std::min<unsigned>(lanes * groups, warp_size)), 0};
  const std::int64_t row_blocks = ceil_div<std::int64_t>(A.rows, teams.rows_a_block());
  const std::int64_t tile = std::int64_t{Width} * groups;
  teams.tiles = static_cast<unsigned>(ceil_div(product.columns, tile));
  launch(exec, {.blocks = dim3(row_blocks * teams.tiles)}, multiply_columns<T, Width, View>, A, teams, product);
}

}  // namespace

// Neighbouring threads should read neighbouring entries of x. In a row-major x those are the columns of one row. In a
// column-major one they belong to neighbouring rows of A, as a rule, and each thread keeps several columns to itself.
template <class T, class View>
void multiply_block(const Executor& exec, const View& A, int lanes, const BlockProduct<T>& product) {
  if (product.x.strides.col < product.x.strides.row || product.columns == 2) {
    const auto pairs = static_cast<unsigned>(std::min<std::int64_t>(ceil_div<std::int64_t>(product.columns, 2), 16));
    return launch_teams<2>(exec, A, lanes, std::bit_ceil(pairs), product);
  }
  launch_teams<is_complex<T> ? 4 : 8>(exec, A, lanes, 1, product);
}

#define KRYLITH_INSTANTIATE(T, ...) \
  template void multiply_block(const Executor&, const __VA_ARGS__&, int, const BlockProduct<Native<T>>&);
KRYLITH_FOR_SCALARS_AND_VIEWS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cuda

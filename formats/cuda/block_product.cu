#include <bit>

#include "formats/cuda/column_share.cuh"
#include "formats/cuda/row_kernel.cuh"
#include "formats/layouts/padded.hpp"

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

/// Over every `lanes`th entry of a row.
template <class T, class Row, class Share, class Sums = Share::Values>
__device__ __forceinline__ Sums sum_columns(const Row& row, const T* values, const Share& share, int lane, int lanes) {
  using I = decltype(row.length);
  constexpr int in_flight = Share::packed ? 4 : (sizeof(Sums) <= 32 ? 2 : 1);  // more would cost too many registers
  Sums sums{};
#pragma unroll 1
  for (I left = row.length - lane; left > 0; left -= in_flight * lanes) {
    I columns[in_flight];
    T entries[in_flight];
    Sums factors[in_flight];
#pragma unroll
    for (int u = 0; u < in_flight; ++u) {
      const int k = u * lanes;
      columns[u] = k < left ? row.column(row.length - left + k) : -1;
      entries[u] = k < left ? values[row.slot(row.length - left + k)] : T{0};
    }
#pragma unroll
    for (int u = 0; u < in_flight; ++u) factors[u] = share.load(columns[u]);
#pragma unroll
    for (int u = 0; u < in_flight; ++u) sums.add_multiple(columns[u] >= 0 ? entries[u] : T{0}, factors[u]);
  }
  return sums;
}

/// The rows of the block that `is_long` marks, one after another, with every thread.
template <class View, class Share>
__device__ void multiply_long_rows(const View& A, Teams teams, const Share& share, std::int64_t first_row,
                                   bool is_long) {
  constexpr int warps = block_size / warp_size;
  __shared__ unsigned long_in_warp[warps];
  __shared__ typename Share::Values totals[warp_size];
  const int thread = static_cast<int>(threadIdx.x);
  const unsigned marks = __ballot_sync(whole_warp, is_long && thread % teams.size() == 0);
  if (thread % warp_size == 0) long_in_warp[thread / warp_size] = marks;
  __syncthreads();

  for (int warp = 0; warp < warps; ++warp) {
    for (unsigned left = long_in_warp[warp]; left != 0; left &= left - 1) {
      const std::int64_t position =
          first_row + ((warp * warp_size + __ffs(static_cast<int>(left)) - 1) >> teams.size_shift);
      auto sums =
          sum_columns(A.row(position), A.values, share, thread >> teams.group_shift, block_size >> teams.group_shift);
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

/// Each warp takes a column, and finds the block's rows of it in the cache.
template <class T, class View>
__device__ void sum_dots(const View& A, Teams teams, const BlockProduct<T>& product, const FusedDots<T>& dots,
                         std::int64_t first_row, std::int64_t first_column, int tile_width) {
  static_assert(columns_a_pass <= block_size / warp_size);
  const int warp = static_cast<int>(threadIdx.x) / warp_size;
  const std::int64_t j = first_column + warp;
  if (warp >= tile_width || j >= product.columns) return;
  const Block<const T> w{dots.w, product.y.strides};
  Dots<T> sums;
  for (int k = static_cast<int>(threadIdx.x) % warp_size; k < teams.rows_a_block() && first_row + k < A.rows;
       k += warp_size) {
    const std::int64_t i = A.target(first_row + k);
    sums.add(w(i, j), product.y(i, j));
  }
  sums = sum_lanes(sums);
  if (threadIdx.x % warp_size == 0) dots.partials[j * dots.capacity + blockIdx.x / teams.tiles] = sums;
}

template <class T, class Share, class View>
__global__ void __launch_bounds__(block_size)
    multiply_columns(View A, Teams teams, BlockProduct<T> product, FusedDots<T> dots) {
  const int thread = static_cast<int>(threadIdx.x);
  const std::int64_t first_row = std::int64_t{blockIdx.x / teams.tiles} * teams.rows_a_block();
  const std::int64_t first_column = std::int64_t{blockIdx.x % teams.tiles} * Share::width * teams.groups();
  const Share share(product, first_column, thread & (teams.groups() - 1), teams.groups());
  const std::int64_t position = first_row + (thread >> teams.size_shift);
  const int lane = (thread & (teams.size() - 1)) >> teams.group_shift;

  typename Share::Values sums{};
  bool is_long = false;
  if (position < A.rows) {
    const auto row = A.row(position);
    is_long = row.length > most_entries_a_lane * teams.lanes();
    if (!is_long) sums = sum_columns(row, A.values, share, lane, teams.lanes());
  }
  sums = sum_lanes(sums, teams.size(), teams.groups());
  if (position < A.rows && !is_long && lane == 0) share.store(A.target(position), sums);
  if (__syncthreads_or(is_long) != 0) multiply_long_rows(A, teams, share, first_row, is_long);
  if constexpr (!Share::packed) {  // as a solver's vectors never are
    if (dots.w == nullptr) return;
    __syncthreads();
    sum_dots(A, teams, product, dots, first_row, first_column, Share::width * teams.groups());
  }
}

template <class Share, class T, class View>
int launch_teams(const Executor& exec, const View& A, unsigned lanes, unsigned most_groups,
                 const BlockProduct<T>& product, const FusedDots<T>& dots) {
  const auto needed = std::min<std::int64_t>(ceil_div<std::int64_t>(product.columns, Share::width), most_groups);
  const unsigned groups = std::bit_ceil(static_cast<unsigned>(needed));
  // Each entry is several times the work that it is with one column, so a row needs fewer threads to keep memory busy.
  const unsigned size = std::max({groups, std::min(lanes, 2U), lanes / 4});
  const Teams teams{std::countr_zero(groups), std::countr_zero(size),
                    static_cast<unsigned>(ceil_div(product.columns, std::int64_t{Share::width} * groups))};
  const std::int64_t row_blocks = ceil_div<std::int64_t>(A.rows, teams.rows_a_block());
  if (dots.w != nullptr && row_blocks > dots.capacity) return 0;
  launch(exec, {.blocks = dim3(row_blocks * teams.tiles)}, multiply_columns<T, Share, View>, A, teams, product, dots);
  return static_cast<int>(row_blocks);
}

}  // namespace

// Neighbouring threads should read neighbouring entries of x. In a row-major x those are the columns of one row. In a
// column-major one they belong to neighbouring rows of A, as a rule, and each thread keeps several columns to itself.
template <class T, class View>
int multiply_block(const Executor& exec, const View& A, int lanes, const BlockProduct<T>& product,
                   const FusedDots<T>& dots) {
  constexpr int width = 2 * widest_pack<T>;
  constexpr unsigned most_groups = 16;
  if (can_pack(product)) return launch_teams<ColumnShare<T, width, true>>(exec, A, lanes, most_groups, product, dots);
  if (product.x.is_row_major() || product.columns == 2) {
    return launch_teams<ColumnShare<T, width>>(exec, A, lanes, most_groups, product, dots);
  }
  return launch_teams<ColumnShare<T, is_complex<T> ? 4 : 8>>(exec, A, lanes, 1, product, dots);
}

#define KRYLITH_INSTANTIATE(T, ...)                                                                     \
  template int multiply_block(const Executor&, const __VA_ARGS__&, int, const BlockProduct<Native<T>>&, \
                              const FusedDots<Native<T>>&);
KRYLITH_FOR_SCALARS_AND_VIEWS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cuda

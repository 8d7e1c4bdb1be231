#pragma once

#include <cstdint>

#include "krylith/detail/merge_search.hpp"
#include "krylith/semiring/gpu_atomics.cuh"
#include "krylith/semiring/gpu_teams.cuh"

// The kernels of a view. A block takes a piece of the merge path, and each of its teams an equal stretch of that.

namespace krylith::detail::semiring::gpu {

inline constexpr int piece_threads = 256;

/// Longer pieces are a little faster. Only teams get them, as a whole element's sums may need the shared memory.
template <class Share>
inline constexpr int items_per_thread = Share::parts > 1 ? 16 : 8;

/// It is odd, so that teams start in different banks of shared memory.
template <class Share>
inline constexpr int stretch_length = items_per_thread<Share> * Share::parts - 1;

template <class Share>
inline constexpr int piece_length = piece_threads / Share::parts * stretch_length<Share>;

/// A block's piece, in shared memory. Its rows and entries are counted from its first.
struct StagedPiece {
  std::int64_t first_row;
  std::int64_t first_entry;
  int rows;  ///< that end in it
  int items;
  const int* row_ends;
  const int* columns;
};

template <int rounds>
__device__ __forceinline__ StagedPiece stage_piece(const Pieces& A) {
  __shared__ int staged[piece_threads * rounds];
  const std::int64_t piece = blockIdx.x;
  const std::int64_t first_row = A.first_rows[piece];
  const std::int64_t first_entry = A.first_entry(piece);
  const auto rows = static_cast<int>(A.first_rows[piece + 1] - first_row);
  const auto items = static_cast<int>(A.first_entry(piece + 1) - first_entry + rows);

  const auto item = [](int round) { return round * piece_threads + static_cast<int>(threadIdx.x); };
  const auto indices = array_of<rounds>([&](int round) {
    const int i = item(round);
    if (i >= items) return 0;
    return static_cast<int>(i < rows ? A.offsets[first_row + i + 1] : A.columns[first_entry + i - rows]);
  });
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    const auto origin = static_cast<unsigned>(item(round) < rows ? first_entry : 0);  // the difference fits 32 bits
    staged[item(round)] = static_cast<int>(static_cast<unsigned>(indices[round]) - origin);
  }
  __syncthreads();
  return {first_row, first_entry, rows, items, staged, staged + rows};
}

/// A team's entries, and the rows that end among them. Threads that are left over from the teams get none.
struct Stretch {
  int first_row;
  int end_row;
  int first_entry;
  int end_entry;
};

template <class Share>
__device__ Stretch find_stretch(const StagedPiece& piece) {
  const int start = std::min(static_cast<int>(threadIdx.x) / Share::parts * stretch_length<Share>, piece.items);
  const int stop = std::min(start + stretch_length<Share>, piece.items);
  const int first_row = rows_ended_within(start, piece.row_ends, piece.rows);
  const int end_row = rows_ended_within(stop, piece.row_ends, piece.rows);
  return {first_row, end_row, start - first_row, stop - end_row};
}

/// Each team has `sum`, of a row that it leaves unfinished. Adds to it the sums that earlier teams have of that row,
/// and returns the result of the team before.
template <class Share, class Part>
__device__ Part pass_on(const Share& share, int row, Part& sum) {
  __shared__ int rows[piece_threads];
  __shared__ std::array<std::byte, sizeof(Part)> bytes alignas(Part)[piece_threads];  // Part may have initialisers
  auto* sums = reinterpret_cast<Part*>(bytes);
  const int thread = static_cast<int>(threadIdx.x);
  rows[thread] = row;
  for (int distance = Share::parts;; distance *= 2) {
    sums[thread] = sum;
    __syncthreads();
    const bool continues = thread >= distance && rows[thread - distance] == row;
    if (continues) sum = share.plus(sums[thread - distance], sum);
    if (__syncthreads_or(continues) == 0) break;
  }
  return thread >= Share::parts ? sums[thread - Share::parts] : share.identity();
}

template <class Share>
__global__ void __launch_bounds__(piece_threads)
    gather_pieces(const __grid_constant__ typename Share::Whole operands, Pieces A) {
  using Part = Share::Part;
  constexpr int batch = reads_in_flight<Part>;
  const Share share(operands, threadIdx.x % Share::parts);
  const StagedPiece piece = stage_piece<items_per_thread<Share>>(A);
  const Stretch stretch = find_stretch<Share>(piece);

  Part sum = share.identity();
  Part first_sum = sum;  // of the first row, which earlier teams may have begun
  int row = stretch.first_row;
  const auto end_rows_before = [&](int entry) {
    for (; row < stretch.end_row && piece.row_ends[row] <= entry; ++row) {
      if (row == stretch.first_row) first_sum = sum;
      if (row != stretch.first_row) share.put(piece.first_row + row, sum);
      sum = share.identity();
    }
  };
  for (int k = stretch.first_entry; k < stretch.end_entry; k += batch) {
    const auto terms = array_of<batch>([&](int i) {
      if (k + i >= stretch.end_entry) return share.identity();
      return share.times(piece.first_entry + k + i, share.x(piece.columns[k + i]));
    });
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      if (k + i >= stretch.end_entry) break;
      end_rows_before(k + i);
      sum = share.plus(sum, terms[i]);
    }
  }
  end_rows_before(stretch.end_entry);

  const Part begun = pass_on(share, stretch.end_row, sum);
  if (stretch.first_row < stretch.end_row) share.put(piece.first_row + stretch.first_row, share.plus(begun, first_sum));
  const bool is_last_team = threadIdx.x / Share::parts == piece_threads / Share::parts - 1;
  if (is_last_team && blockIdx.x + 1 < gridDim.x) share.partial(blockIdx.x) = sum;
}

template <class Share>
__global__ void __launch_bounds__(piece_threads)
    scatter_pieces(const __grid_constant__ typename Share::Whole operands, Pieces A) {
  const Share share(operands, threadIdx.x % Share::parts);
  const StagedPiece piece = stage_piece<items_per_thread<Share>>(A);
  const Stretch stretch = find_stretch<Share>(piece);
  for (int k = stretch.first_entry, row = stretch.first_row; k < stretch.end_entry; ++k) {
    while (row < stretch.end_row && piece.row_ends[row] <= k) ++row;
    add_atomically(share, piece.columns[k], share.times(piece.first_entry + k, share.x(piece.first_row + row)));
  }
}

}  // namespace krylith::detail::semiring::gpu

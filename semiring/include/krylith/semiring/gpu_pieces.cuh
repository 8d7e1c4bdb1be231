#pragma once

#include <cstdint>

#include "krylith/detail/merge_search.hpp"
#include "krylith/semiring/gpu_teams.cuh"

// The kernels of a view. A block takes a piece of the merge path, and each of its teams an equal stretch of that.

namespace krylith::detail::semiring::gpu {

inline constexpr int piece_threads = 256;

/// Longer pieces are a little faster. Only teams get them, as a whole element's sums may need the shared memory.
template <class Lane>
inline constexpr int items_per_thread = Lane::parts > 1 ? 16 : 8;

/// It is odd, so that teams start in different banks of shared memory.
template <class Lane>
inline constexpr int stretch_length = items_per_thread<Lane> * Lane::parts - 1;

template <class Lane>
inline constexpr int piece_length = piece_threads / Lane::parts * stretch_length<Lane>;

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

template <class Lane>
__device__ Stretch find_stretch(const StagedPiece& piece) {
  const int start = std::min(static_cast<int>(threadIdx.x) / Lane::parts * stretch_length<Lane>, piece.items);
  const int stop = std::min(start + stretch_length<Lane>, piece.items);
  const int first_row = rows_ended_within(start, piece.row_ends, piece.rows);
  const int end_row = rows_ended_within(stop, piece.row_ends, piece.rows);
  return {first_row, end_row, start - first_row, stop - end_row};
}

/// Each team has `sum`, of a row that it leaves unfinished. Adds to it the sums that earlier teams have of that row,
/// and returns the result of the team before.
template <class Lane, class Part>
__device__ Part pass_on(const Lane& lane, int row, Part& sum) {
  __shared__ int rows[piece_threads];
  __shared__ std::array<std::byte, sizeof(Part)> bytes alignas(Part)[piece_threads];  // Part may have initialisers
  auto* sums = reinterpret_cast<Part*>(bytes);
  const int thread = static_cast<int>(threadIdx.x);
  rows[thread] = row;
  for (int distance = Lane::parts;; distance *= 2) {
    sums[thread] = sum;
    __syncthreads();
    const bool continues = thread >= distance && rows[thread - distance] == row;
    if (continues) sum = lane.plus(sums[thread - distance], sum);
    if (__syncthreads_or(continues) == 0) break;
  }
  return thread >= Lane::parts ? sums[thread - Lane::parts] : lane.identity();
}

template <class Lane>
__global__ void __launch_bounds__(piece_threads)
    gather_pieces(const __grid_constant__ typename Lane::Whole operands, Pieces A) {
  using Part = Lane::Part;
  constexpr int batch = reads_in_flight<Part>;
  const Lane lane(operands, threadIdx.x % Lane::parts);
  const StagedPiece piece = stage_piece<items_per_thread<Lane>>(A);
  const Stretch stretch = find_stretch<Lane>(piece);

  Part sum = lane.identity();
  Part first_sum = sum;  // of the first row, which earlier teams may have begun
  int row = stretch.first_row;
  const auto end_rows_before = [&](int entry) {
    for (; row < stretch.end_row && piece.row_ends[row] <= entry; ++row) {
      if (row == stretch.first_row) first_sum = sum;
      if (row != stretch.first_row) lane.put(piece.first_row + row, sum);
      sum = lane.identity();
    }
  };
  for (int k = stretch.first_entry; k < stretch.end_entry; k += batch) {
    const auto terms = array_of<batch>([&](int i) {
      if (k + i >= stretch.end_entry) return lane.identity();
      return lane.times(piece.first_entry + k + i, lane.x(piece.columns[k + i]));
    });
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      if (k + i >= stretch.end_entry) break;
      end_rows_before(k + i);
      sum = lane.plus(sum, terms[i]);
    }
  }
  end_rows_before(stretch.end_entry);

  const Part begun = pass_on(lane, stretch.end_row, sum);
  if (stretch.first_row < stretch.end_row) lane.put(piece.first_row + stretch.first_row, lane.plus(begun, first_sum));
  const bool is_last_team = threadIdx.x / Lane::parts == piece_threads / Lane::parts - 1;
  if (is_last_team && blockIdx.x + 1 < gridDim.x) lane.partial(blockIdx.x) = sum;
}

template <class Lane>
__global__ void __launch_bounds__(piece_threads)
    scatter_pieces(const __grid_constant__ typename Lane::Whole operands, Pieces A) {
  const Lane lane(operands, threadIdx.x % Lane::parts);
  const StagedPiece piece = stage_piece<items_per_thread<Lane>>(A);
  const Stretch stretch = find_stretch<Lane>(piece);
  for (int k = stretch.first_entry, row = stretch.first_row; k < stretch.end_entry; ++k) {
    while (row < stretch.end_row && piece.row_ends[row] <= k) ++row;
    add_atomically(lane, piece.columns[k], lane.times(piece.first_entry + k, lane.x(piece.first_row + row)));
  }
}

}  // namespace krylith::detail::semiring::gpu

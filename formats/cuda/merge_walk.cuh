#pragma once

#include "formats/cuda/merge_piece.cuh"

// One column's product with one piece of the merge path. A team of `block_size` threads along x takes the piece, and
// each of its threads an equal share of that. `Team` says how they wait for each other, and how they read x.

namespace krylith::detail::cuda {

/// What a stretch of the path holds of the row that it stops in, and whether any row ended within it.
template <class Y>
struct Carry {
  Y sum;
  int row_ended;

  __device__ Carry after(const Carry& earlier) const {
    return {row_ended != 0 ? sum : earlier.sum + sum, row_ended | earlier.row_ended};
  }
};

/// A team's shared memory.
template <class T, class Y>
struct PieceScratch {
  Y terms[piece_length<T>];
  Carry<Y> of_warp[block_size / warp_size];
  std::int16_t row_ends[piece_length<T>];
};

/// The carry of all the team's threads before this one.
template <class Y, class Team>
__device__ __forceinline__ Carry<Y> scan_team(const Team& team, Carry<Y> carry, Carry<Y>* of_warp) {
  const unsigned lane = threadIdx.x % warp_size;
  const auto from_below = [&](unsigned distance) {
    const Carry<Y> other = shuffled(carry, [=](int word) { return __shfl_up_sync(whole_warp, word, distance); });
    return lane >= distance ? other : Carry<Y>{};
  };
#pragma unroll
  for (unsigned distance = 1; distance < warp_size; distance *= 2) carry = carry.after(from_below(distance));
  if (lane == warp_size - 1) of_warp[threadIdx.x / warp_size] = carry;
  team.sync();

  Carry<Y> earlier_warps{};
  for (unsigned warp = 0; warp < threadIdx.x / warp_size; ++warp) earlier_warps = of_warp[warp].after(earlier_warps);
  return from_below(1).after(earlier_warps);
}

/// Fills `terms` with a_k x_k for `count` entries from `first`, with all of a thread's loads in flight at once.
template <class T, class I, class Y, class Team>
__device__ __forceinline__ void load_terms(const Team& team, const CsrView<T, I>& A, std::int64_t first, int count,
                                           Y* terms) {
  I columns[items_per_thread<T>];
  T values[items_per_thread<T>];
  T factors[items_per_thread<T>];
#pragma unroll
  for (int u = 0; u < items_per_thread<T>; ++u) {
    const int k = u * block_size + static_cast<int>(threadIdx.x);
    columns[u] = k < count ? load_once(A.columns + first + k) : 0;
    values[u] = k < count ? load_once(A.values + first + k) : T{0};
  }
#pragma unroll
  for (int u = 0; u < items_per_thread<T>; ++u) {
    factors[u] = u * block_size + static_cast<int>(threadIdx.x) < count ? team.x_at(columns[u]) : T{0};
  }
#pragma unroll
  for (int u = 0; u < items_per_thread<T>; ++u) {
    terms[u * block_size + threadIdx.x] = static_cast<Y>(values[u]) * static_cast<Y>(factors[u]);
  }
}

/// Stores the rows that end in the piece, and leaves what it holds of the next row in `carries`.
template <class T, class I, class Y, class Team>
__device__ __forceinline__ void multiply_piece(const Team& team, PieceScratch<T, Y>& scratch, const CsrView<T, I>& A,
                                               const Pieces& pieces, std::int64_t index, const Product<T, Y>& product,
                                               Y* carries) {
  auto& [terms, of_warp, row_ends] = scratch;
  const Piece piece(pieces, index);
  piece.load_row_ends(A.offsets, row_ends);
  load_terms(team, A, piece.first_entry, piece.entries, terms);
  team.sync();

  // The first row that ends in a thread's share may have begun in earlier threads, so it waits for the scan.
  const int start = min(static_cast<int>(threadIdx.x) * items_per_thread<T>, piece.items());
  const int waiting_row = rows_ended_within(start, row_ends, piece.rows);
  Y waiting_sum{};
  Carry<Y> carry{};
  int row = waiting_row;
  int k = start - row;
#pragma unroll
  for (int item = 0; item < items_per_thread<T>; ++item) {
    if (row < piece.rows && k == row_ends[row]) {
      if (row == waiting_row) {
        waiting_sum = carry.sum;
      } else {
        product.store(piece.first_row + row, carry.sum);
      }
      carry = {.sum = {}, .row_ended = 1};
      ++row;
    } else if (k < piece.entries) {
      carry.sum += terms[k++];
    }
  }

  const Carry<Y> earlier = scan_team(team, carry, of_warp);
  if (carry.row_ended != 0) product.store(piece.first_row + waiting_row, earlier.sum + waiting_sum);
  if (threadIdx.x == block_size - 1) carries[index] = carry.after(earlier).sum;
}

}  // namespace krylith::detail::cuda

#pragma once

#include "core/cuda/reduction.cuh"
#include "core/operator/product.hpp"
#include "formats/kernels/merge_path.hpp"
#include "formats/layouts/csr.hpp"

// What the merge kernels for one column and for several have in common.

namespace krylith::detail::cuda {

/// Odd, to spread the threads over the banks of shared memory, which must hold a piece's terms in any precision.
template <class T>
inline constexpr int items_per_thread = sizeof(Precise<T>) > 16 ? 5 : 7;

template <class T>
inline constexpr int piece_length = block_size * items_per_thread<T>;

/// The matrix is read once, so it should not push x out of the cache.
template <class T>
__device__ __forceinline__ T load_once(const T* address) {
  if constexpr (is_complex<T>) {
    return {__ldcs(&address->re), __ldcs(&address->im)};
  } else {
    return __ldcs(address);
  }
}

/// One piece of the path. Within it, rows and entries count from its start.
struct Piece {
  std::int64_t first_row;
  std::int64_t first_entry;
  int rows;  ///< that end in it
  int entries;

  __device__ Piece(const Pieces& pieces, std::int64_t index)
      : first_row(pieces.first_row(index)),
        first_entry(pieces.first_entry(index)),
        rows(static_cast<int>(pieces.first_row(index + 1) - first_row)),
        entries(static_cast<int>(pieces.first_entry(index + 1) - first_entry)) {}

  constexpr int items() const { return rows + entries; }

  /// All `block_size` threads must call.
  template <class I>
  __device__ void load_row_ends(const I* offsets, std::int16_t* row_ends) const {
    for (int row = static_cast<int>(threadIdx.x); row < rows; row += block_size) {
      row_ends[row] = static_cast<std::int16_t>(offsets[first_row + row + 1] - first_entry);
    }
  }
};

/// If `piece` is the first to stop in its row, adds to y the carries of all that do. The whole warp must call.
template <class T, class Y>
__device__ __forceinline__ void add_carries_from(std::int64_t piece, const Pieces& pieces, const Product<T, Y>& product,
                                                 Column<const Y> carries) {
  if (piece + 1 >= pieces.count) return;
  const std::int64_t row = pieces.first_row(piece + 1);
  if (piece > 0 && pieces.first_row(piece) == row) return;

  const unsigned lane = threadIdx.x % warp_size;
  Y sum{};
  for (std::int64_t other = piece + lane; other < pieces.count && pieces.first_row(other + 1) == row;
       other += warp_size) {
    sum += carries[other];
  }
  sum = sum_lanes(sum);
  if (lane == 0) product.y[row] += product.alpha * sum;
}

/// Several columns, on pieces of `piece_length`.
template <class T, class I>
void multiply_block(const Executor& exec, const CsrView<T, I>& A, Pieces pieces, const BlockProduct<T>& product);

}  // namespace krylith::detail::cuda

#include <bit>

#include "core/cuda/reduction.cuh"
#include "core/instantiate.hpp"
#include "core/loops/elementwise.hpp"
#include "formats/cuda/column_share.cuh"
#include "formats/cuda/merge_piece.cuh"

// The merge kernel for several columns. A block takes one piece of the path, and each team of neighbouring threads an
// equal stretch of that. A team's threads share the columns.

namespace krylith::detail::cuda {
namespace {

/// The columns in one pass over the matrix. So many entries of x outweigh the entry of A that they are multiplied by.
constexpr int columns_a_launch = warp_size;

template <class T, class I>
struct StagedPiece {
  T values[piece_length<T>];
  I columns[piece_length<T>];
  std::int16_t row_ends[piece_length<T>];
};

/// A stretch of the path, within a piece. It ends the rows from `row` up to `end_row`.
struct Stretch {
  int row;
  int end_row;
  int entry;
  int end_entry;

  constexpr bool ends_a_row() const { return end_row > row; }
};

/// What a stretch holds of the rows that it may share with others.
template <class Sums>
struct LooseEnds {
  Sums head;  ///< the first that it ends
  Sums tail;  ///< the one that it stops in
};

/// Stores the rows that a stretch has to itself, and returns the rest.
template <class T, class I, class Share, class Sums = Share::Values>
__device__ __forceinline__ LooseEnds<Sums> walk(const StagedPiece<T, I>& staged, Stretch stretch, const Share& share,
                                                std::int64_t first_row) {
  constexpr int in_flight = 4;
  LooseEnds<Sums> ends{};
  int row = stretch.row;
  const auto end_rows_before = [&](int k) {
    for (; row < stretch.end_row && staged.row_ends[row] == k; ++row) {
      if (row == stretch.row) {
        ends.head = ends.tail;
      } else {
        share.store(first_row + row, ends.tail);
      }
      ends.tail = {};
    }
  };
#pragma unroll 1
  for (int k = stretch.entry; k < stretch.end_entry; k += in_flight) {
    Sums factors[in_flight];
#pragma unroll
    for (int u = 0; u < in_flight; ++u) factors[u] = share.load(k + u < stretch.end_entry ? staged.columns[k + u] : -1);
#pragma unroll
    for (int u = 0; u < in_flight; ++u) {
      if (k + u >= stretch.end_entry) continue;
      end_rows_before(k + u);
      ends.tail.add_multiple(staged.values[k + u], factors[u]);
    }
  }
  end_rows_before(stretch.end_entry);
  return ends;
}

/// Stores the rows that end in the block's piece, and leaves what it holds of the next row in a row of `carries`.
template <class T, class I, class Share>
__global__ void __launch_bounds__(block_size)
    multiply_block_pieces(CsrView<T, I> A, Pieces pieces, int team_size, BlockProduct<T> product, T* carries) {
  using Sums = Share::Values;
  __shared__ StagedPiece<T, I> staged;
  __shared__ Sums tails[block_size];
  __shared__ bool ended_a_row[block_size];

  const int thread = static_cast<int>(threadIdx.x);
  const Piece piece(pieces, blockIdx.x);
#pragma unroll
  for (int u = 0; u < items_per_thread<T>; ++u) {
    if (const int k = u * block_size + thread; k < piece.entries) {
      staged.columns[k] = load_once(A.columns + piece.first_entry + k);
      staged.values[k] = load_once(A.values + piece.first_entry + k);
    }
  }
  piece.load_row_ends(A.offsets, staged.row_ends);
  __syncthreads();

  const int member = thread & (team_size - 1);
  const int start = min((thread - member) * items_per_thread<T>, piece.items());
  const int stop = min(start + team_size * items_per_thread<T>, piece.items());
  const int row = rows_ended_within(start, staged.row_ends, piece.rows);
  const int end_row = rows_ended_within(stop, staged.row_ends, piece.rows);
  const Stretch stretch{row, end_row, start - row, stop - end_row};
  const Share share(product, 0, member, team_size);
  auto [head, tail] = walk(staged, stretch, share, piece.first_row);
  tails[thread] = tail;
  ended_a_row[thread] = stretch.ends_a_row();
  __syncthreads();

  const auto add_earlier_teams = [&](Sums& sums) {
    for (int other = thread - team_size; other >= 0; other -= team_size) {
      sums += tails[other];
      if (ended_a_row[other]) break;
    }
  };
  if (stretch.ends_a_row()) {
    add_earlier_teams(head);
    share.store(piece.first_row + row, head);
  }
  if (thread + team_size >= block_size) {
    if (!stretch.ends_a_row()) add_earlier_teams(tail);
    share.copy(tail, carries + blockIdx.x * product.columns);
  }
}

/// A warp to each piece and column.
template <class T>
__global__ void __launch_bounds__(block_size) add_carries(Pieces pieces, BlockProduct<T> product, const T* carries) {
  add_carries_from(thread_index() / warp_size, pieces, product.column(blockIdx.y),
                   Column<const T>{carries + blockIdx.y, product.columns});
}

template <class Share, class T, class I>
void launch_pass(const Executor& exec, const CsrView<T, I>& A, Pieces pieces, const BlockProduct<T>& product) {
  const auto columns = static_cast<unsigned>(product.columns);
  const auto team_size = static_cast<int>(std::bit_ceil(ceil_div<unsigned>(columns, Share::width)));
  auto carries = Array<T>::uninitialized(exec, pieces.count * columns);
  launch(exec, {.blocks = dim3(pieces.count)}, multiply_block_pieces<T, I, Share>, A, pieces, team_size, product,
         carries.data());
  if (pieces.count == 1) return;
  launch(exec, {.blocks = dim3(blocks_for(pieces.count * warp_size), columns)}, add_carries<T>, pieces, product,
         carries.data());
}

template <class T, class I>
void multiply_directly(const Executor& exec, const CsrView<T, I>& A, Pieces pieces, const BlockProduct<T>& product) {
  if (can_pack(product)) return launch_pass<ColumnShare<T, widest_pack<T>, true>>(exec, A, pieces, product);
  launch_pass<ColumnShare<T, widest_pack<T>>>(exec, A, pieces, product);
}

/// Uneven rows have scattered columns, as a rule, so each entry of a column-major x would cost a sector of memory.
template <class T, class I>
void multiply_through_copy(const Executor& exec, const CsrView<T, I>& A, Pieces pieces,
                           const BlockProduct<T>& product) {
  auto copy = Array<T>::uninitialized(exec, A.cols * product.columns);
  const Block<T> row_major{copy.data(), {.row = product.columns, .col = 1}};
  detail::for_each(exec, copy.size(), Copy<T>{product.columns, product.x.transposed(), row_major.transposed()});
  multiply_directly<T>(exec, A, pieces,
                       {{row_major.data, row_major.strides}, product.y, product.columns, product.alpha, product.beta});
}

}  // namespace

template <class T, class I>
void multiply_block(const Executor& exec, const CsrView<T, I>& A, Pieces pieces, const BlockProduct<T>& product) {
  if (pieces.count == 0) return;
  const bool copy_pays = !product.x.is_row_major() && A.nnz > 2 * A.cols;
  const auto multiply = copy_pays ? multiply_through_copy<T, I> : multiply_directly<T, I>;
  for (std::int64_t first = 0; first < product.columns; first += columns_a_launch) {
    multiply(exec, A, pieces, product.some_columns(first, columns_a_launch));
  }
}

#define KRYLITH_INSTANTIATE(T, I) \
  template void multiply_block(const Executor&, const CsrView<Native<T>, I>&, Pieces, const BlockProduct<Native<T>>&);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cuda

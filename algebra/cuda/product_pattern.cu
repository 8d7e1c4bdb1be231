// A warp finds a row's columns in a hash table, and sorts them in its registers. A row that is too long for that goes
// to a whole block, which marks its columns in a bitmap.

#include <algorithm>
#include <limits>

#include "algebra/cuda/terms.cuh"
#include "algebra/derived.hpp"
#include "algebra/product.hpp"

namespace krylith::detail::cuda {
namespace product {
namespace {

constexpr int table_size = 1024;
constexpr int longest_short_row = table_size / 2;
constexpr int short_warps = 4;
constexpr std::int32_t no_column = std::numeric_limits<std::int32_t>::max();

struct Pattern {
  SortedRows A;
  SortedRows B;
  std::int32_t* lengths;
  std::int32_t* long_rows;  ///< their number, and then the rows in any order

  /// The first pass leaves a row's columns here if they fit, which spares the second from finding them again. Each
  /// entry of A brings its row `room` places.
  std::int32_t* kept;
  std::int32_t room;

  // For the second pass.
  const std::int32_t* offsets = nullptr;
  std::int32_t* columns = nullptr;

  __device__ std::int32_t* kept_for(std::int64_t row) const { return kept + std::int64_t{room} * A.offsets[row]; }
  __device__ int room_for(std::int64_t row) const { return room * (A.offsets[row + 1] - A.offsets[row]); }
};

struct ColumnTerm {
  std::int32_t column = none;
};

/// Lists as many of a row's columns as there is room for, in no order, and returns the number of them all. It gives up
/// once that shows the row to be long.
__device__ int hash_row(const Pattern& C, std::int64_t row, const ColumnTable& table, std::int32_t* columns, int room) {
  __shared__ Listed lists[short_warps][warp_size];
  int count = 0;
  const auto load = [&](std::int32_t /*a*/, std::int32_t b) { return ColumnTerm{C.B.columns[b]}; };
  const auto insert = [&](ColumnTerm term, unsigned /*firsts*/) {
    const bool is_new = term.column != none && table.insert(term.column);
    const unsigned new_lanes = __ballot_sync(whole_warp, is_new);
    const int place = count + __popc(new_lanes & earlier_lanes());
    if (is_new && place < room) columns[place] = term.column;
    count += __popc(new_lanes);
    return count <= longest_short_row;
  };
  const std::int32_t end = C.A.offsets[row + 1];
  for (std::int64_t a = C.A.offsets[row]; a < end; a += warp_size) {
    if (!for_each_term<4, ColumnTerm>(whole_segment(C.A, C.B, a + lane(), end), lists[warp()], load, insert)) break;
  }
  return count;
}

/// A bitonic sort (Batcher, 1968) of up to Share columns a lane. Each lane holds neighbours, so that most exchanges
/// stay within it.
template <int Share>
__device__ void sort_row(const std::int32_t* from, std::int32_t* to, int length, std::int32_t* scratch) {
  if constexpr (Share * warp_size < longest_short_row) {
    if (length > Share * warp_size) return sort_row<2 * Share>(from, to, length, scratch);
  }
  std::int32_t own[Share];
#pragma unroll
  for (int r = 0; r < Share; ++r) own[r] = r * warp_size + lane() < length ? from[r * warp_size + lane()] : no_column;
#pragma unroll
  for (int size = 2; size <= Share * warp_size; size *= 2) {
#pragma unroll
    for (int distance = size / 2; distance > 0; distance /= 2) {
#pragma unroll
      for (int r = 0; r < Share; ++r) {
        const int place = lane() * Share + r;
        const bool keeps_less = ((place & size) == 0) == ((place & distance) == 0);
        if (distance >= Share) {
          const std::int32_t other = __shfl_xor_sync(whole_warp, own[r], distance / Share);
          own[r] = keeps_less ? min(own[r], other) : max(own[r], other);
        } else if (const int twin = (r ^ distance) % Share; twin > r) {
          const std::int32_t less = min(own[r], own[twin]);
          const std::int32_t more = max(own[r], own[twin]);
          own[r] = keeps_less ? less : more;
          own[twin] = keeps_less ? more : less;
        }
      }
    }
  }
  // Through shared memory, so that neighbouring lanes store side by side. The gaps spread them over the banks.
  const auto spaced = [&](int k) -> std::int32_t& { return scratch[k + k / warp_size]; };
#pragma unroll
  for (int r = 0; r < Share; ++r) spaced(lane() * Share + r) = own[r];
  __syncwarp();
  for (int k = lane(); k < length; k += warp_size) to[k] = spaced(k);
}

__global__ void __launch_bounds__(short_warps* warp_size) count_short_rows(Pattern C) {
  __shared__ alignas(16) std::int32_t slots[short_warps][table_size];
  const std::int64_t row = thread_index() / warp_size;
  if (row >= C.A.rows) return;
  const int length = hash_row(C, row, ColumnTable(slots[warp()], table_size), C.kept_for(row), C.room_for(row));
  if (lane() > 0) return;
  C.lengths[row] = length;
  if (length > longest_short_row) C.long_rows[1 + atomicAdd(C.long_rows, 1)] = static_cast<std::int32_t>(row);
}

__global__ void __launch_bounds__(short_warps* warp_size, 8) list_short_rows(Pattern C) {
  __shared__ alignas(16) std::int32_t slots[short_warps][table_size];
  const std::int64_t row = thread_index() / warp_size;
  const int length = row < C.A.rows ? C.lengths[row] : 0;
  if (length == 0 || length > longest_short_row) return;
  std::int32_t* const columns = C.columns + C.offsets[row];
  const bool is_kept = length <= C.room_for(row);
  if (!is_kept) hash_row(C, row, ColumnTable(slots[warp()], table_size), columns, length);
  __syncwarp();
  sort_row<1>(is_kept ? C.kept_for(row) : columns, columns, length, slots[warp()]);
}

/// Counts the columns of the long rows, or lists them if there are offsets. The bitmap covers a window of columns,
/// which moves on to the next that occurs.
__global__ void __launch_bounds__(block_size) mark_long_rows(Pattern C) {
  constexpr int warps = block_size / warp_size;
  constexpr int words_a_thread = 33;  // odd, for the banks
  constexpr int words = block_size * words_a_thread;
  __shared__ unsigned bitmap[words];
  __shared__ Listed lists[warps][warp_size];
  __shared__ int found_by[warps];
  __shared__ std::int32_t next_column;

  for (std::int64_t item = blockIdx.x; item < C.long_rows[0]; item += gridDim.x) {
    const std::int32_t row = C.long_rows[1 + item];
    const std::int32_t end = C.A.offsets[row + 1];
    std::int32_t length = 0;
    for (std::int32_t low = 0; low != no_column;) {
      for (int k = static_cast<int>(threadIdx.x); k < words; k += block_size) bitmap[k] = 0;
      if (threadIdx.x == 0) next_column = no_column;
      __syncthreads();

      const auto load = [&](std::int32_t /*a*/, std::int32_t b) { return ColumnTerm{C.B.columns[b] - low}; };
      const auto mark = [&](ColumnTerm term, unsigned /*firsts*/) {
        if (term.column != none) atomicOr(bitmap + term.column / 32, 1U << term.column % 32);
        return true;
      };
      for (std::int64_t a = C.A.offsets[row]; a < end; a += block_size) {
        const Segment whole = whole_segment(C.A, C.B, a + std::int64_t{lane()} * warps + warp(), end);
        const Segment part = clipped(whole, C.B, low, low + std::int64_t{32} * words);
        if (part.end < whole.end) atomicMin(&next_column, C.B.columns[part.end]);
        for_each_term<4, ColumnTerm>(part, lists[warp()], load, mark);
      }
      __syncthreads();

      const int first_word = static_cast<int>(threadIdx.x) * words_a_thread;
      int count = 0;
      for (int k = 0; k < words_a_thread; ++k) count += __popc(bitmap[first_word + k]);
      const int up_to_here = running_sum(count);
      if (lane() == warp_size - 1) found_by[warp()] = up_to_here;
      __syncthreads();

      std::int32_t place = length + up_to_here - count;
      for (int w = 0; w < warps; ++w) {
        place += w < warp() ? found_by[w] : 0;
        length += found_by[w];
      }
      if (C.offsets != nullptr && count > 0) {
        std::int32_t* to = C.columns + C.offsets[row] + place;
        for (int k = first_word; k < first_word + words_a_thread; ++k) {
          for (unsigned bits = bitmap[k]; bits != 0; bits &= bits - 1) *to++ = low + (32 * k + __ffs(bits) - 1);
        }
      }
      low = next_column;
      __syncthreads();
    }
    if (threadIdx.x == 0) C.lengths[row] = length;
  }
}

void run_pass(const Executor& exec, void (*on_short_rows)(Pattern), const Pattern& C) {
  constexpr int threads = short_warps * warp_size;
  launch(exec, {.blocks = dim3(blocks_for(C.A.rows, short_warps)), .threads = threads}, on_short_rows, C);
  launch(exec, {.blocks = dim3(resident_blocks_for(exec, mark_long_rows, C.A.rows * block_size))}, mark_long_rows, C);
}

}  // namespace
}  // namespace product

CsrPattern32 product_pattern(const CsrPattern32& A, const CsrPattern32& B) {
  using namespace product;
  auto lengths = Indices::uninitialized(A.executor(), A.rows);
  Indices long_rows = filled(A.executor(), A.rows + 1, 0);
  // Squaring a mesh's matrix makes its rows about five times as long. This takes at most 1 GB.
  const auto room = static_cast<std::int32_t>(std::min<std::int64_t>(8, (1 << 28) / (A.nnz() + 1)));
  auto kept = Indices::uninitialized(A.executor(), room * A.nnz());
  Pattern C{rows_of(A), rows_of(B), lengths.data(), long_rows.data(), kept.data(), room};
  run_pass(A.executor(), count_short_rows, C);

  const Indices offsets = offsets_from(lengths, "multiply");
  auto columns = Indices::uninitialized(A.executor(), last(offsets));
  C.offsets = offsets.data();
  C.columns = columns.data();
  run_pass(A.executor(), list_short_rows, C);
  return {A.rows, B.cols, offsets, columns};
}

}  // namespace krylith::detail::cuda

// A warp sums a row of the product in a hash table. A row that is too long for that is cut into ranges of columns, each
// with a warp of its own.

#include <bit>

#include "algebra/cuda/terms.cuh"
#include "algebra/product.hpp"
#include "core/instantiate.hpp"

namespace krylith::detail::cuda {
namespace product {
namespace {

constexpr int summing_warps = 4;

template <class T>
struct Summation {
  SortedRows A;
  SortedRows B;
  SortedRows C;
  ProductValues<T> values;
  int slots;  ///< in each warp's table

  constexpr int capacity() const { return slots - slots / 4; }
  constexpr std::size_t shared_bytes() const { return summing_warps * (sizeof(T) + sizeof(std::int32_t)) * slots; }
};

template <class T>
struct ValueTerm {
  std::int32_t column = none;
  T a = 0;
  T b = 0;
};

/// Computes C's entries [begin, end), which are all of `row` or only a part.
template <bool IsPart, int Batch, class T>
__device__ void sum_entries(const Summation<T>& work, std::int64_t row, std::int64_t begin, std::int64_t end) {
  extern __shared__ int4 tables[];
  __shared__ Listed lists[summing_warps][warp_size];
  T* const sums = reinterpret_cast<T*>(tables) + warp() * work.slots;
  auto* const keys = reinterpret_cast<std::int32_t*>(reinterpret_cast<T*>(tables) + summing_warps * work.slots);
  const std::int32_t* const columns = work.C.columns + begin;
  const auto length = static_cast<int>(end - begin);

  __syncwarp();
  const ColumnTable table(keys + warp() * work.slots, work.slots);
  for (int k = lane(); k < length; k += warp_size) sums[table.place(columns[k])] = 0;

  const auto load = [&](std::int32_t a, std::int32_t b) {
    return ValueTerm<T>{work.B.columns[b], work.values.A[a], work.values.B[b]};
  };
  // The terms of one segment have distinct columns. Segments take turns, which fixes the order of each sum.
  const auto add = [&](const ValueTerm<T>& term, unsigned firsts) {
    T* const sum = sums + (term.column == none ? 0 : table.find(term.column));
    const int own_turn = term.column == none ? none : __popc(firsts >> 1U & earlier_lanes());
    for (int turn = 0, last_turn = __popc(firsts >> 1U); turn <= last_turn; ++turn) {
      if (turn == own_turn) *sum += term.a * term.b;
      __syncwarp();
    }
    return true;
  };
  const std::int32_t row_end = work.A.offsets[row + 1];
  for (std::int64_t a = work.A.offsets[row]; a < row_end; a += warp_size) {
    Segment segment = whole_segment(work.A, work.B, a + lane(), row_end);
    if constexpr (IsPart) segment = clipped(segment, work.B, columns[0], std::int64_t{columns[length - 1]} + 1);
    for_each_term<Batch, ValueTerm<T>>(segment, lists[warp()], load, add);
  }
  for (int k = lane(); k < length; k += warp_size) work.values.C[begin + k] = sums[table.find(columns[k])];
}

template <class T, int Batch>
__global__ void __launch_bounds__(summing_warps* warp_size) sum_short_rows(Summation<T> work) {
  const std::int64_t row = thread_index() / warp_size;
  if (row >= work.C.rows) return;
  const std::int32_t begin = work.C.offsets[row];
  const std::int32_t end = work.C.offsets[row + 1];
  if (begin < end && end - begin <= work.capacity()) sum_entries<false, Batch>(work, row, begin, end);
}

/// Each warp takes as many of C's entries as its table holds. Only the first and the last row among them can be long.
template <class T>
__global__ void __launch_bounds__(summing_warps* warp_size) sum_long_rows(Summation<T> work, std::int64_t nnz) {
  const std::int64_t begin = thread_index() / warp_size * work.capacity();
  const std::int64_t end = std::min(nnz, begin + work.capacity());
  if (begin >= nnz) return;
  const std::int32_t* const offsets = work.C.offsets;
  const std::int64_t own_row = lower_bound(offsets + 1, std::int64_t{0}, work.C.rows, lane() == 0 ? begin + 1 : end);
  const std::int64_t first_row = __shfl_sync(whole_warp, own_row, 0);
  const std::int64_t last_row = __shfl_sync(whole_warp, own_row, 1);
  for (std::int64_t row = first_row;; row = last_row) {
    if (offsets[row + 1] - offsets[row] > work.capacity()) {
      sum_entries<true, 2>(work, row, std::max<std::int64_t>(begin, offsets[row]),
                           std::min<std::int64_t>(end, offsets[row + 1]));
    }
    if (row == last_row) return;
  }
}

}  // namespace
}  // namespace product

template <class T>
void sum_product(const CsrPattern32& A, const CsrPattern32& B, const CsrPattern32& C, const RowLengths& lengths,
                 ProductValues<T> values) {
  using namespace product;
  // Larger tables need fewer probes, but leave room for fewer warps.
  const double typical_length = lengths.sum_of_squares / static_cast<double>(lengths.total);
  const auto slots =
      static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::clamp(2 * typical_length, 128.0, 512.0))));
  const Summation<T> work{rows_of(A), rows_of(B), rows_of(C), values, slots};
  const auto grid = [&](std::int64_t warps) {
    return Grid{dim3(blocks_for(warps, summing_warps)), summing_warps * warp_size, work.shared_bytes()};
  };
  // With small tables it is the registers that limit the warps, and a smaller batch takes fewer.
  launch(C.executor(), grid(C.rows), slots == 512 ? sum_short_rows<T, 4> : sum_short_rows<T, 2>, work);
  if (lengths.longest <= work.capacity()) return;
  launch(C.executor(), grid(ceil_div<std::int64_t>(C.nnz(), work.capacity())), sum_long_rows<T>, work, C.nnz());
}

#define KRYLITH_INSTANTIATE(T)                                                                                \
  template void sum_product(const CsrPattern32&, const CsrPattern32&, const CsrPattern32&, const RowLengths&, \
                            ProductValues<Native<T>>);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cuda

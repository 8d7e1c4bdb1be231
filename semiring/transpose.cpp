#include "core/loops/fill.hpp"
#include "core/loops/indices.hpp"
#include "core/loops/loops.hpp"
#include "semiring/transpose_steps.hpp"

// A pattern may fill much of its device, so unlike a Csr it is transposed a slab at a time.

namespace krylith::detail {
namespace {

using namespace semiring;

Array<std::int64_t> column_offsets(const AnyPattern& A) {
  auto counts = Array<std::int64_t>::uninitialized(A.executor(), A.cols);
  fill_adjacent(A.executor(), counts.data(), A.cols, 0);
  for_each(A.executor(), A.nnz(), CountColumns{Rows(A).columns, counts.data()});
  return prefix_sums(counts);
}

void transpose_slab(const AnyPattern& A, std::int64_t first, std::int64_t size, std::int64_t* cursors, IndexOutput to) {
  const Executor& exec = A.executor();
  auto rows = Array<std::int32_t>::uninitialized(exec, size);
  auto columns = Array<std::int32_t>::uninitialized(exec, size);
  for_each(exec, ceil_div(size, ListEntries::run_length),
           ListEntries{Rows(A), first, size, rows.data(), columns.data()});
  const auto [sorted, order] = stable_sort(columns, A.cols);
  for_each(exec, size, MoveCursors{.columns = sorted.data(), .size = size, .at_last = false, .cursors = cursors});
  for_each(exec, size, PlaceRows{sorted.data(), order.data(), rows.data(), cursors, to});
  for_each(exec, size, MoveCursors{.columns = sorted.data(), .size = size, .at_last = true, .cursors = cursors});
}

}  // namespace

void transpose_into(const AnyPattern& A, AnyPattern result) {
  Array<std::int64_t> cursors = column_offsets(A);
  for_each(A.executor(), cursors.size(), CopyIndices{cursors.data(), list_of<IndexOutput>(result.offsets)});
  const std::int64_t slab = slab_size(A.nnz());
  for (std::int64_t first = 0; first < A.nnz(); first += slab) {
    transpose_slab(A, first, std::min(slab, A.nnz() - first), cursors.data(), list_of<IndexOutput>(result.columns));
  }
}

}  // namespace krylith::detail

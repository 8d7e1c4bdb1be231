#include "krylith/pattern.hpp"

#include <fmt/format.h>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/loops/fill.hpp"
#include "core/loops/indices.hpp"
#include "core/loops/loops.hpp"
#include "formats/structure_checks.hpp"
#include "krylith/error.hpp"
#include "semiring/transpose_steps.hpp"

namespace krylith::detail {
namespace {

using namespace semiring;

constexpr Terms terms{.takes_base = false};

void check_size(std::int64_t rows, std::int64_t cols) {
  check_dimensions(rows, cols);
  if (std::max(rows, cols) < INT32_MAX) return;
  throw InvalidArgument(fmt::format("a pattern of {} x {} is too large; it must have fewer than {} rows and columns",
                                    rows, cols, INT32_MAX));
}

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

const Executor& AnyPattern::executor() const {
  return std::visit([](const auto& array) -> const Executor& { return array.executor(); }, offsets);
}

std::int64_t AnyPattern::nnz() const {
  return std::visit([](const auto& array) { return array.size(); }, columns);
}

template <PatternIndex I>
std::int64_t count_entries(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* row_offsets,
                           Validate validate) {
  check_size(rows, cols);
  return entries_under(view_array(exec, terms.offsets, row_offsets, rows + 1, validate), terms);
}

void check_pattern(const AnyPattern& A, Validate validate) {
  check_size(A.rows, A.cols);
  const auto check_rows = [&](const auto& offsets) {
    check_offset_count(offsets.size(), A.rows, terms);
    if (validate == Validate::yes) check_offsets(offsets, A.nnz(), terms);
  };
  const auto check_columns = [&]<class I>(const Array<I>& columns) {
    check_same_executor(terms.indices, columns.executor(), terms.offsets, A.executor());
    if (validate == Validate::no) return;
    check_pointer(A.executor(), terms.indices, columns.data(), columns.size(), alignof(I));
    check_indices(terms.indices, columns, A.cols, terms.cols, terms.base);
  };
  std::visit(check_rows, A.offsets);  // first, as only sound offsets say how many columns may be read
  std::visit(check_columns, A.columns);
}

/// A pattern may fill much of its device, so unlike a Csr it is transposed a slab at a time.
void transpose_into(const AnyPattern& A, AnyPattern result) {
  Array<std::int64_t> cursors = column_offsets(A);
  for_each(A.executor(), cursors.size(), CopyIndices{cursors.data(), list_of<IndexOutput>(result.offsets)});
  const std::int64_t slab = slab_size(A.nnz());
  for (std::int64_t first = 0; first < A.nnz(); first += slab) {
    transpose_slab(A, first, std::min(slab, A.nnz() - first), cursors.data(), list_of<IndexOutput>(result.columns));
  }
}

#define KRYLITH_INSTANTIATE(I) \
  template std::int64_t count_entries(const Executor&, std::int64_t, std::int64_t, const I*, Validate);
KRYLITH_FOR_PATTERN_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

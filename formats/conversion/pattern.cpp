#include "formats/conversion/pattern.hpp"

#include <numeric>
#include <span>

#include "core/backend.hpp"
#include "core/instantiate.hpp"
#include "core/loops/fill.hpp"
#include "formats/conversion/entry_loop.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/conversion/pattern_steps.hpp"
#include "formats/inspection.hpp"
#include "formats/structure_checks.hpp"

namespace krylith::detail {
namespace {

/// The sources of the entries that were at `places`.
template <class I>
Array<I> sources_at(const std::optional<Array<I>>& sources, const Array<I>& places) {
  return sources ? gathered(*sources, places) : places;
}

/// A counting sort, on one thread of the host.
template <class I>
CsrPattern<I> transposed_by_counting(const CsrPattern<I>& A) {
  const Executor& exec = A.executor();
  CsrPattern<I> result{A.cols, A.rows, Array<I>::uninitialized(exec, A.cols + 1),
                       Array<I>::uninitialized(exec, A.nnz()), Array<I>::uninitialized(exec, A.nnz())};
  const std::span<I> ends = result.offsets;
  const I* const offsets = A.offsets.data();
  const I* const columns = A.columns.data();
  const I* const sources = A.sources ? A.sources->data() : nullptr;
  I* const new_columns = result.columns.data();
  I* const new_sources = result.sources->data();
  std::ranges::fill(ends, 0);
  for (const I j : std::span(columns, A.nnz())) ++ends[j];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  // Backwards, which moves each end to its row's start.
  for (auto i = static_cast<I>(A.rows); i-- > 0;) {
    for (I k = offsets[i + 1], first = offsets[i]; k-- > first;) {
      const I place = --ends[columns[k]];
      new_columns[place] = i;
      new_sources[place] = sources == nullptr ? k : sources[k];
    }
  }
  return result;
}

}  // namespace

template <Index I>
RowLengths row_lengths(const CsrPattern<I>& pattern) {
  const RowSurvey survey = reduce(pattern.executor(), pattern.rows, SurveyRows<I>{pattern.offsets.data()});
  return {
      .rows = pattern.rows, .total = pattern.nnz(), .longest = survey.longest, .sum_of_squares = survey.sum_of_squares};
}

template <Index I>
Array<I> row_indices(const CsrPattern<I>& pattern) {
  auto rows = Array<I>::uninitialized(pattern.executor(), pattern.nnz());
  for_each_entry(pattern.offsets, pattern.nnz(), WriteRow<I>{rows.data()});
  return rows;
}

template <Index I>
Array<I> offsets_of(const Array<I>& sorted_rows, std::int64_t rows) {
  auto offsets = Array<I>::uninitialized(sorted_rows.executor(), rows + 1);
  const FindOffsets<I> find{sorted_rows.data(), static_cast<I>(sorted_rows.size()), offsets.data()};
  if (offsets.executor().is_gpu()) {
    for_each(offsets.executor(), rows + 1, find);
    return offsets;
  }
  // A CPU mispredicts half the branches of a search, so it searches only for the first row of each chunk.
  const cpu::Ranges ranges(rows + 1, cpu::chunk_length(rows + 1));
  cpu::for_each_chunk(offsets.executor(), ranges.count(), [=](int chunk) {
    find(ranges.begin(chunk));
    I k = find.offsets[ranges.begin(chunk)];
    for (std::int64_t row = ranges.begin(chunk) + 1; row < ranges.end(chunk); find.offsets[row++] = k) {
      while (k < find.nnz && find.sorted_rows[k] < row) ++k;
    }
  });
  return offsets;
}

template <Index I>
CsrPattern<I> grouped_by_row(std::int64_t rows, std::int64_t cols, const Array<I>& row_indices, const Array<I>& columns,
                             const std::optional<Array<I>>& sources) {
  if (reduce(row_indices.executor(), row_indices.size(), CountDescents<I>{row_indices.data()}).value == 0) {
    return {rows, cols, offsets_of(row_indices, rows), columns, sources};
  }
  const auto [sorted_rows, order] = stable_sort(row_indices, rows);
  return {rows, cols, offsets_of(sorted_rows, rows), gathered(columns, order), sources_at(sources, order)};
}

template <Index I>
CsrPattern<I> transposed(const CsrPattern<I>& pattern) {
  // The radix sort does three times the work, but on all threads, and with its cursors in the cache.
  const Executor& exec = pattern.executor();
  const std::int64_t most_to_count = exec.threads() <= 2 ? 1 << 20 : 1 << 18;
  if (!exec.is_gpu() && !is_reference(exec) && pattern.nnz() <= most_to_count) return transposed_by_counting(pattern);
  return grouped_by_row(pattern.cols, pattern.rows, pattern.columns, row_indices(pattern), pattern.sources);
}

template <Index I>
bool is_canonical(const CsrPattern<I>& pattern) {
  const CountUnsorted<I> count{pattern.rows, pattern.nnz(), pattern.offsets.data(), pattern.columns.data()};
  return reduce(pattern.executor(), std::max(pattern.rows, pattern.nnz()), count).value == 0;
}

CsrPattern32 sorted_by_column(const CsrPattern32& pattern, const Indices& rows) {
  const auto [columns, order] = stable_sort(pattern.columns, pattern.cols);
  return grouped_by_row<std::int32_t>(pattern.rows, pattern.cols, gathered(rows, order), columns,
                                      sources_at(pattern.sources, order));
}

Indices flagged_places(const Indices& flag_sums) {
  auto places = Indices::uninitialized(flag_sums.executor(), last(flag_sums));
  for_each(places.executor(), flag_sums.size() - 1, ListFlagged{flag_sums.data(), places.data()});
  return places;
}

CsrPattern32 filtered(const CsrPattern32& pattern, const Indices& flags) {
  const Indices kept = prefix_sums(flags);
  if (last(kept) == pattern.nnz()) return pattern;
  const Indices places = flagged_places(kept);
  return {pattern.rows, pattern.cols, gathered(kept, pattern.offsets), gathered(pattern.columns, places),
          sources_at(pattern.sources, places)};
}

template <Index To, Index From>
Array<To> shifted(const Array<From>& indices, std::int64_t shift) {
  auto copy = Array<To>::uninitialized(indices.executor(), indices.size());
  for_each(copy.executor(), copy.size(), Shift<To, From>{indices.data(), copy.data(), shift});
  return copy;
}

template <Index To>
CsrPattern<To> with_index_type(const AnyCsrPattern& pattern) {
  if (const auto* same = std::get_if<CsrPattern<To>>(&pattern)) return *same;
  const auto convert = [](const auto& from) {
    check_fits<To>(from.rows, from.cols, from.nnz());
    CsrPattern<To> copy{from.rows, from.cols, shifted<To>(from.offsets, 0), shifted<To>(from.columns, 0)};
    if (from.sources) copy.sources = shifted<To>(*from.sources, 0);
    return copy;
  };
  return std::visit(convert, pattern);
}

Indices filled(const Executor& exec, std::int64_t size, std::int32_t value) {
  auto indices = Indices::uninitialized(exec, size);
  fill_adjacent(exec, indices.data(), size, value);
  return indices;
}

#define KRYLITH_INSTANTIATE(I)                                                                        \
  template RowLengths row_lengths(const CsrPattern<I>&);                                              \
  template Array<I> offsets_of(const Array<I>&, std::int64_t);                                        \
  template CsrPattern<I> transposed(const CsrPattern<I>&);                                            \
  template bool is_canonical(const CsrPattern<I>&);                                                   \
  template Array<I> row_indices(const CsrPattern<I>&);                                                \
  template CsrPattern<I> grouped_by_row(std::int64_t, std::int64_t, const Array<I>&, const Array<I>&, \
                                        const std::optional<Array<I>>&);                              \
  template CsrPattern<I> with_index_type(const AnyCsrPattern&);                                       \
  template Array<std::int32_t> shifted(const Array<I>&, std::int64_t);                                \
  template Array<std::int64_t> shifted(const Array<I>&, std::int64_t);
KRYLITH_FOR_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

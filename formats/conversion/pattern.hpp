#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "core/indices.hpp"
#include "formats/kernel_choice.hpp"

// Conversions are worked out on indices alone, for every scalar type at once. The values move at the end.

namespace krylith::detail {

/// Where a matrix's entries lie, as compressed rows, and where their values are.
template <Index I>
struct Pattern {
  std::int64_t rows;
  std::int64_t cols;
  Array<I> offsets;
  Array<I> columns;

  /// Entry k has the value at sources[k]. Without them, the one at k.
  std::optional<Array<I>> sources = std::nullopt;

  const Executor& executor() const { return offsets.executor(); }
  std::int64_t nnz() const { return columns.size(); }
};

using Pattern32 = Pattern<std::int32_t>;
using AnyPattern = std::variant<Pattern32, Pattern<std::int64_t>>;
using Indices = Array<std::int32_t>;

template <Index I>
RowLengths row_lengths(const Pattern<I>& pattern);

/// The row of each entry.
template <Index I>
Array<I> row_indices(const Pattern<I>& pattern);

/// From a list of entries. Those of one row keep their order.
template <Index I>
Pattern<I> grouped_by_row(std::int64_t rows, std::int64_t cols, const Array<I>& row_indices, const Array<I>& columns,
                          const std::optional<Array<I>>& sources = {});

/// Its rows are sorted by column.
template <Index I>
Pattern<I> transposed(const Pattern<I>& pattern) {
  return grouped_by_row(pattern.cols, pattern.rows, pattern.columns, row_indices(pattern), pattern.sources);
}

// These three are also given the pattern's row_indices.

/// Whether the columns rise within each row.
bool is_canonical(const Pattern32& pattern, const Indices& rows);

/// Each row in order, with repeats side by side as they were stored.
Pattern32 sorted_by_column(const Pattern32& pattern, const Indices& rows);

/// Flags each entry that doesn't repeat the one before.
Indices run_starts(const Pattern32& pattern, const Indices& rows);

/// The places of the ones among flags of 0 and 1, given their prefix sums.
Indices flagged_places(const Indices& flag_sums);

/// The entries whose flag is 1.
Pattern32 filtered(const Pattern32& pattern, const Indices& flags);

/// With indices of another type, which it must fit. It shares the arrays if they have that type already.
template <Index To>
Pattern<To> with_index_type(const AnyPattern& pattern);

/// A copy in another type, with `shift` added.
template <Index To, Index From>
Array<To> shifted(const Array<From>& indices, std::int64_t shift);

/// A copy, followed by `end`.
Indices appended(const Indices& indices, std::int64_t end);

Indices filled(const Executor& exec, std::int64_t size, std::int32_t value);

}  // namespace krylith::detail

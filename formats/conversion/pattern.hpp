#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "core/loops/indices.hpp"
#include "formats/kernels/kernel_choice.hpp"
#include "formats/layouts/csr.hpp"

// Conversions are worked out on indices alone, for every scalar type at once. The values move at the end.

namespace krylith::detail {

/// Where a matrix's entries lie, as compressed rows, and where their values are.
template <Index I>
struct CsrPattern {
  std::int64_t rows;
  std::int64_t cols;
  Array<I> offsets;
  Array<I> columns;

  /// Entry k has the value at sources[k]. Without them, the one at k.
  std::optional<Array<I>> sources = std::nullopt;

  const Executor& executor() const { return offsets.executor(); }
  std::int64_t nnz() const { return columns.size(); }

  /// With values that lie in the entries' order.
  template <class T>
  CsrView<T, I> view(const T* values) const {
    return {{}, rows, cols, nnz(), offsets.data(), columns.data(), values};
  }
};

using CsrPattern32 = CsrPattern<std::int32_t>;
using AnyCsrPattern = std::variant<CsrPattern32, CsrPattern<std::int64_t>>;
using Indices = Array<std::int32_t>;

template <Index I>
RowLengths row_lengths(const CsrPattern<I>& pattern);

/// The row of each entry.
template <Index I>
Array<I> row_indices(const CsrPattern<I>& pattern);

/// Where each of `rows` rows begins in a sorted list of row indices, and where the last ends.
template <Index I>
Array<I> offsets_of(const Array<I>& sorted_rows, std::int64_t rows);

/// From a list of entries. Those of one row keep their order.
template <Index I>
CsrPattern<I> grouped_by_row(std::int64_t rows, std::int64_t cols, const Array<I>& row_indices, const Array<I>& columns,
                             const std::optional<Array<I>>& sources = {});

/// Its rows are sorted by column.
template <Index I>
CsrPattern<I> transposed(const CsrPattern<I>& pattern);

inline AnyCsrPattern transposed(const AnyCsrPattern& pattern) {
  return std::visit([](const auto& typed) -> AnyCsrPattern { return transposed(typed); }, pattern);
}

/// Whether the columns rise within each row.
template <Index I>
bool is_canonical(const CsrPattern<I>& pattern);

/// Each row in order, with repeats side by side as they were stored. `rows` are the pattern's row_indices.
CsrPattern32 sorted_by_column(const CsrPattern32& pattern, const Indices& rows);

/// The places of the ones among flags of 0 and 1, given their prefix sums.
Indices flagged_places(const Indices& flag_sums);

/// The entries whose flag is 1.
CsrPattern32 filtered(const CsrPattern32& pattern, const Indices& flags);

/// With indices of another type, which it must fit. It shares the arrays if they have that type already.
template <Index To>
CsrPattern<To> with_index_type(const AnyCsrPattern& pattern);

/// A copy in another type, with `shift` added.
template <Index To, Index From>
Array<To> shifted(const Array<From>& indices, std::int64_t shift);

Indices filled(const Executor& exec, std::int64_t size, std::int32_t value);

/// 0, 1, 2 and so on.
inline Indices counting(const Executor& exec, std::int64_t size) {
  return prefix_sums(filled(exec, size, 1)).slice(0, size);
}

}  // namespace krylith::detail

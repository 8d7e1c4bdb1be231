#pragma once

#include <cstdint>

#include "core/memory/strided.hpp"
#include "formats/conversion/canonical.hpp"

// The loop bodies of this folder.

namespace krylith::detail {

/// Over rows.
struct SumLengths {
  using Sums = Total;
  const std::int32_t* lengths;

  constexpr void operator()(std::int64_t i, Sums& sums) const { sums.value += lengths[i]; }
};

/// Over the rows of a submatrix: where each lies among A's entries.
struct FindSegments {
  SortedRows A;
  const std::int32_t* rows;  ///< null for those from `first_row` on
  std::int64_t first_row;
  std::int64_t first_column;
  std::int64_t end_column;
  std::int32_t* starts;
  std::int32_t* lengths;

  constexpr void operator()(std::int64_t i) const {
    const std::int64_t row = rows == nullptr ? first_row + i : rows[i];
    starts[i] = A.lower_bound(row, first_column);
    lengths[i] = A.lower_bound(row, end_column) - starts[i];
  }
};

/// Over the entries of a submatrix.
struct CopySegments {
  const std::int32_t* from_columns;
  const std::int32_t* from_sources;  ///< may be null
  const std::int32_t* starts;
  const std::int32_t* offsets;
  std::int32_t first_column;
  std::int32_t* columns;
  std::int32_t* sources;

  constexpr void operator()(std::int32_t i, std::int32_t k) const {
    const std::int32_t from = starts[i] + (k - offsets[i]);
    columns[k] = from_columns[from] - first_column;
    sources[k] = from_sources == nullptr ? from : from_sources[from];
  }
};

/// Over the entries of B: flags those that A lacks.
struct FlagMissing {
  SortedRows A;
  SortedRows B;
  std::int32_t* flags;

  constexpr void operator()(std::int32_t i, std::int32_t k) const { flags[k] = A.find(i, B.columns[k]) < 0; }
};

/// Over rows, and one more: the offsets of the union of two patterns that share no entry.
struct AddOffsets {
  SortedRows A;
  SortedRows B;
  std::int32_t* offsets;

  constexpr void operator()(std::int64_t i) const { offsets[i] = A.offsets[i] + B.offsets[i]; }
};

/// Over the entries of one of those two: each is preceded by its own pattern's earlier entries, and by the other's.
struct MergeColumns {
  SortedRows own;
  SortedRows other;
  std::int32_t* columns;

  constexpr void operator()(std::int32_t i, std::int32_t k) const {
    columns[k + other.lower_bound(i, own.columns[k])] = own.columns[k];
  }
};

/// One term of a sum of matrices.
template <class T>
struct Summand {
  T factor;
  SortedRows pattern;
  SortedValues<T> values;

  /// Of entry k, or of none if that is -1.
  KRYLITH_PORTABLE T term(std::int32_t k) const { return k < 0 ? T{0} : factor * values[k]; }
  KRYLITH_PORTABLE T at(std::int32_t i, std::int32_t j) const { return term(pattern.find(i, j)); }
};

/// Over the entries of a sum.
template <class T>
struct AddEntries {
  Summand<T> A;
  Summand<T> B;
  const std::int32_t* columns;
  T* to;

  KRYLITH_PORTABLE void operator()(std::int32_t i, std::int32_t k) const {
    to[k] = A.at(i, columns[k]) + B.at(i, columns[k]);
  }
};

/// Over entries.
template <class T>
struct ScaleEntries {
  SortedValues<T> from;
  Column<const T> factors;
  const std::int32_t* columns;  ///< null if the factors are the rows'
  T* to;

  KRYLITH_PORTABLE void operator()(std::int32_t i, std::int32_t k) const {
    to[k] = factors[columns == nullptr ? i : columns[k]] * from[k];
  }
};

/// Over values, in place. It flags those that have no finite inverse.
template <class T>
struct InvertEntries {
  using Sums = Flagged;
  T* values;

  KRYLITH_PORTABLE void operator()(std::int64_t k, Sums& sums) const {
    values[k] = T{1} / values[k];
    if (!is_finite(values[k])) sums.add(k);
  }
};

}  // namespace krylith::detail

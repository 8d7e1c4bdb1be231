#pragma once

#include <cstdint>

#include "core/loops/indices.hpp"
#include "core/numbers/sums.hpp"

// The loop bodies of pattern.cpp.

namespace krylith::detail {

/// Over the entries of rows.
template <class I>
struct WriteRow {
  I* row_indices;

  constexpr void operator()(I row, I k) const { row_indices[k] = row; }
};

/// Over a list.
template <class I>
struct CountDescents {
  using Sums = Total;
  const I* indices;

  constexpr void operator()(std::int64_t k, Sums& sums) const { sums.value += k > 0 && indices[k] < indices[k - 1]; }
};

/// Over entries and rows at once, so that the work is even however uneven the rows. It counts the columns that don't
/// rise, less those that begin a row.
template <class I>
struct CountUnsorted {
  using Sums = Total;
  std::int64_t rows;
  std::int64_t nnz;
  const I* offsets;
  const I* columns;

  constexpr bool falls(std::int64_t k) const { return k > 0 && columns[k] <= columns[k - 1]; }

  constexpr void operator()(std::int64_t k, Sums& sums) const {
    if (k < nnz) sums.value += falls(k);
    if (k < rows && offsets[k] < offsets[k + 1]) sums.value -= falls(offsets[k]);
  }
};

/// Over rows, and one more.
template <class I>
struct FindOffsets {
  const I* sorted_rows;
  I nnz;
  I* offsets;

  constexpr void operator()(std::int64_t row) const { offsets[row] = lower_bound(sorted_rows, I{0}, nnz, row); }
};

/// Over flags.
struct ListFlagged {
  const std::int32_t* flag_sums;
  std::int32_t* places;

  constexpr void operator()(std::int64_t k) const {
    if (flag_sums[k + 1] > flag_sums[k]) places[flag_sums[k]] = static_cast<std::int32_t>(k);
  }
};

/// Over a list. Unsigned, as the indices may not have been checked yet.
template <class To, class From>
struct Shift {
  const From* from;
  To* to;
  std::int64_t shift;

  constexpr void operator()(std::int64_t k) const {
    to[k] = static_cast<To>(static_cast<std::uint64_t>(from[k]) + shift);
  }
};

}  // namespace krylith::detail

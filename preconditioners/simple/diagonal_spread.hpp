#pragma once

#include "formats/conversion/canonical.hpp"

namespace krylith::detail {

/// Sums of the magnitudes of a diagonal's entries, and of their inverses.
struct DiagonalSpread {
  double sizes = 0;
  double inverses = 0;
  std::int64_t count = 0;
  std::int64_t negative = 0;

  template <class T>
  KRYLITH_PORTABLE void add(T entry) {
    if (entry != T{0}) *this += {magnitude(entry), 1 / magnitude(entry), 1, real(entry) < 0 ? 1 : 0};
  }

  constexpr void operator+=(const DiagonalSpread& other) {
    sizes += other.sizes;
    inverses += other.inverses;
    count += other.count;
    negative += other.negative;
  }

  int usual_sign() const { return 2 * negative > count ? -1 : 1; }

  /// |D| |D^-1| from the mean entries. Among millions of rows, the extremes would say little about a typical vector.
  double condition() const {
    const auto n = static_cast<double>(count);
    return count == 0 ? 1 : (sizes / n) * (inverses / n);
  }
};

/// Over rows. A zero on the diagonal counts as the pivot that eliminating the row's neighbours would leave.
template <class T>
struct MeasureDiagonal {
  using Sums = DiagonalSpread;
  SortedRows A;
  SortedValues<T> values;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    if (const T entry = values[A.find(i, i)]; entry != T{0}) return sums.add(entry);
    double pivot = 0;
    for (std::int32_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      const double a = magnitude(values[k]);
      const double diagonal = magnitude(values[A.find(A.columns[k], A.columns[k])]);
      pivot += diagonal > a ? a * (a / diagonal) : a;
    }
    sums.add(pivot);
  }
};

struct InvertedDiagonal {
  Flagged unscaled;
  DiagonalSpread spread;

  constexpr void operator+=(const InvertedDiagonal& other) {
    unscaled += other.unscaled;
    spread += other.spread;
  }
};

/// Inverts each entry in place. One that has no finite inverse becomes 1, and is flagged.
template <class T>
struct InvertDiagonal {
  using Sums = InvertedDiagonal;
  T* diagonal;

  KRYLITH_PORTABLE void operator()(std::int64_t row, Sums& sums) const {
    const T inverse = T{1} / diagonal[row];
    if (is_finite(inverse)) sums.spread.add(diagonal[row]);
    if (!is_finite(inverse)) sums.unscaled.add(row);
    diagonal[row] = is_finite(inverse) ? inverse : T{1};
  }
};

}  // namespace krylith::detail

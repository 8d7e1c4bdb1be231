#pragma once

#include <cstdint>

#include "core/numbers/sums.hpp"
#include "preconditioners/simple/diagonal_spread.hpp"

namespace krylith::detail {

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

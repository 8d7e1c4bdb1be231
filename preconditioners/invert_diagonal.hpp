#pragma once

#include <cstdint>

#include "core/sums.hpp"

namespace krylith::detail {

/// Inverts each entry in place. One that has no finite inverse becomes 1, and is flagged.
template <class T>
struct InvertDiagonal {
  using Sums = Flagged;
  T* diagonal;

  KRYLITH_PORTABLE void operator()(std::int64_t row, Sums& sums) const {
    const T inverse = T{1} / diagonal[row];
    if (!is_finite(inverse)) sums.add(row);
    diagonal[row] = is_finite(inverse) ? inverse : T{1};
  }
};

}  // namespace krylith::detail

#pragma once

#include <algorithm>
#include <cstdint>

#include "core/numbers/sums.hpp"

// The loop bodies that shape SELL-P and HYB from the lengths of the rows.

namespace krylith::detail {

/// Of rows: how many entries each has beyond `limit`, or with a `sign` of -1, how many it lacks.
struct LengthBeyond {
  const std::int32_t* offsets;
  std::int32_t limit;
  std::int32_t sign = 1;

  constexpr std::int32_t operator()(std::int32_t i) const {
    return std::max(0, sign * (offsets[i + 1] - offsets[i] - limit));
  }
};

/// Of a list of rows.
struct WindowOf {
  const std::int32_t* rows;
  std::int64_t window;

  constexpr std::int32_t operator()(std::int32_t k) const { return static_cast<std::int32_t>(rows[k] / window); }
};

/// Over positions.
struct Invert {
  const std::int32_t* order;
  std::int32_t* positions;

  constexpr void operator()(std::int64_t position) const {
    positions[order[position]] = static_cast<std::int32_t>(position);
  }
};

/// Over slices. The sizes mean something only if their total fits 32 bits.
struct MeasureSlices {
  using Sums = Total;
  const std::int32_t* offsets;
  const std::int32_t* order;  ///< may be null
  std::int64_t rows;
  std::int64_t height;
  std::int64_t lanes;
  std::int32_t* sizes;

  constexpr void operator()(std::int64_t slice, Sums& sums) const {
    std::int64_t longest = 0;
    for (std::int64_t p = slice * height, end = std::min(rows, p + height); p < end; ++p) {
      const std::int64_t i = order == nullptr ? p : order[p];
      longest = std::max<std::int64_t>(longest, offsets[i + 1] - offsets[i]);
    }
    const std::int64_t size = ceil_div(longest, lanes) * lanes * height;
    sizes[slice] = static_cast<std::int32_t>(size);
    sums.value += size;
  }
};

}  // namespace krylith::detail

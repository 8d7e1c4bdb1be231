#pragma once

#include "core/numbers/divisor.hpp"
#include "formats/layouts/layout.hpp"

namespace krylith::detail {

/// SELL-P. ELL is the case of a single slice.
struct SlicedLayout {
  struct Row {
    const std::int32_t* columns;
    std::int32_t first;
    std::int32_t step;
    std::int32_t length;

    constexpr std::int32_t slot(std::int32_t j) const { return first + j * step; }
    constexpr std::int32_t column(std::int32_t j) const { return columns[slot(j)]; }
  };

  std::int64_t rows;
  Divisor height;
  const std::int32_t* offsets;
  const std::int32_t* columns;
  const std::int32_t* order;  ///< may be null

  constexpr Row row(std::int64_t position) const {
    const auto p = static_cast<std::int32_t>(position);
    const std::int32_t slice = height.quotient(p);
    return {columns, offsets[slice] + height.remainder(p), height.value(),
            height.quotient(offsets[slice + 1] - offsets[slice])};
  }
  constexpr std::int64_t target(std::int64_t position) const { return order != nullptr ? order[position] : position; }
};

}  // namespace krylith::detail

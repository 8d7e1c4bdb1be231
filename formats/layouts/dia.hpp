#pragma once

#include "core/loops/indices.hpp"
#include "formats/layouts/layout.hpp"

namespace krylith::detail {

struct DiaLayout : InOrder {
  struct Row {
    const std::int32_t* offsets;
    std::int32_t index;
    std::int32_t rows;
    std::int32_t cols;
    std::int32_t length;

    constexpr std::int32_t slot(std::int32_t d) const { return d * rows + index; }
    constexpr std::int32_t column(std::int32_t d) const { return offsets[d] < cols - index ? index + offsets[d] : -1; }
  };

  std::int64_t rows;
  std::int32_t cols;
  std::int32_t diagonals;
  const std::int32_t* offsets;

  constexpr Row row(std::int64_t i) const {
    return {offsets, static_cast<std::int32_t>(i), static_cast<std::int32_t>(rows), cols, diagonals};
  }

  /// Of an entry that the matrix has.
  constexpr std::int32_t slot_of(std::int32_t i, std::int32_t j) const {
    return row(i).slot(lower_bound(offsets, 0, diagonals, j - i));
  }
};

}  // namespace krylith::detail

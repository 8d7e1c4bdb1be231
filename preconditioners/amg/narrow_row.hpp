#pragma once

#include <array>
#include <cstdint>

namespace krylith::detail::multigrid {

/// A row of classical interpolation, in the 32 bytes that a GPU fetches at once. Spare places have the weight 0 and
/// repeat the first column, which in an empty row is negative.
struct alignas(32) NarrowRow {
  static constexpr int width = 4;

  std::array<std::int32_t, width> columns;
  std::array<float, width> weights;

  constexpr bool empty() const { return columns[0] < 0; }
};

/// No weight is larger.
inline constexpr double largest_weight = 2;

}  // namespace krylith::detail::multigrid

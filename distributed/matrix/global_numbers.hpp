#pragma once

#include <cstdint>

namespace krylith::detail::distributed {

/// From a rank's columns to those of the whole matrix.
struct GlobalNumbers {
  std::int64_t first_row;
  std::int64_t rows;
  const std::int64_t* ghosts;

  constexpr std::int64_t operator()(std::int64_t j) const { return j < rows ? first_row + j : ghosts[j - rows]; }
};

}  // namespace krylith::detail::distributed

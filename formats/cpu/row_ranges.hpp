#pragma once

#include "core/cpu/chunks.hpp"

namespace krylith::detail::cpu {

/// Rows in whole groups, so many to a range that the average one has a chunk's work.
inline Ranges row_ranges(std::int64_t rows, std::int64_t slots, std::int64_t group) {
  const std::int64_t work = std::max<std::int64_t>(rows + slots, 1);
  const std::int64_t groups = ceil_div(ceil_div(rows, group), ceil_div(work, chunk_length(work)));
  return {rows, std::max<std::int64_t>(groups, 1) * group};
}

}  // namespace krylith::detail::cpu

#pragma once

#include <optional>

#include "formats/packed/encoding.hpp"

// On a power law a GPU waits for x, not for the matrix: it can fetch only so many scattered numbers a second from its
// cache. A few columns hold much of such a matrix, and their part of x fits in shared memory.

namespace krylith::detail::packed {

struct HotColumns {
  Indices list;
  Indices coded;  ///< the matrix's columns, with ~k in the place of list[k]
  double share;   ///< of the entries
};

/// The `count` most used columns, if they hold enough of the entries to repay loading them.
std::optional<HotColumns> find_hot_columns(const CsrPattern32& pattern, std::int64_t count);

}  // namespace krylith::detail::packed

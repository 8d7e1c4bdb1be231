#pragma once

#include "formats/conversion/pattern.hpp"

namespace krylith::detail::clusters {

/// Longer rows are hubs. They would join distant parts of a graph, so they are placed by their numbers alone.
inline constexpr std::int32_t longest_row = 1024;

constexpr bool is_hub(const std::int32_t* offsets, std::int64_t row) {
  return offsets[row + 1] - offsets[row] > longest_row;
}

/// Groups the rows of a square pattern into `count` clusters that have about equal work, and few entries between them.
/// Returns each row's cluster. A cluster may be empty.
///
/// Small cells are grown from seeds, and clusters likewise on a sample of the cells' graph. Label propagation with a
/// price on each cluster then evens out their sizes and smooths their borders, first by cells and then by rows. Unlike
/// recursive bisection, all of it is short passes that a whole GPU shares.
Indices cluster_rows(const CsrPattern32& pattern, std::int32_t count);

/// Whether, in a sample of entries, the next few rows seldom have one nearby. Nearly every entry then costs a product a
/// line of the cache.
bool is_scattered(const CsrPattern32& pattern);

/// An order of the rows in which neighbours lie close: element p is the row that comes to stand at p.
Indices local_order(const CsrPattern32& pattern);

}  // namespace krylith::detail::clusters

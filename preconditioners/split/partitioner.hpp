#pragma once

#include <optional>

#include "core/ranks/ghosts.hpp"
#include "formats/conversion/pattern.hpp"

namespace krylith::detail::structure {

/// Where a row should go: to which rank, and to which cell there. Cells are small and connected, and those with close
/// numbers are close in the graph.
struct Placement {
  std::int32_t rank;
  std::int32_t cell;
};

/// One for each of this rank's rows of a square pattern. Nothing unless that halves the entries between ranks.
///
/// Cells are grown from seeds over the rows as they lie. Every rank then bisects the small graph of the cells.
std::optional<std::vector<Placement>> partition_graph(const CsrPattern32& A, const Ghosts& ghosts);

}  // namespace krylith::detail::structure

#pragma once

#include <span>

#include "ordering/dissection/graph.hpp"

namespace krylith::detail::dissection {

/// The most vertices that `order_by_minimum_fill` takes.
inline constexpr int largest_leaf = 256;

/// Reorders a few of the graph's vertices, which will be eliminated before all their other neighbours, by approximate
/// minimum fill (Rothberg and Eisenstat, 1998). Those neighbours, the halo, count towards the fill (Pellegrini, Roman
/// and Amestoy, 2000). The result is a postorder of the elimination tree.
void order_by_minimum_fill(const WeightedGraph& graph, std::span<Vertex> leaf);

}  // namespace krylith::detail::dissection

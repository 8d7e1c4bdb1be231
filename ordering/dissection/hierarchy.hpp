#pragma once

#include <vector>

#include "ordering/dissection/graph.hpp"

namespace krylith::detail::dissection {

struct Level {
  WeightedGraph graph;
  Buffer<Vertex> parents;  ///< in the next level, if there is one
};

/// Ever coarser graphs. A vertex weighs as much as its children, and the parents of neighbours are equal or neighbours.
/// So a separator of one level is a separator of all before it, and has the same weights.
using Hierarchy = std::vector<Level>;

/// Coarsening ends at a graph of at most this many vertices.
inline constexpr int coarsest_size = 80;

/// By heavy-edge matching (Karypis and Kumar, 1998), on the graph's executor.
Hierarchy coarsen(coarsening::Graph graph);

/// The hierarchy of the subgraph on `part`, at a fraction of the cost of coarsening it: each level keeps the
/// vertices that have a member among their descendants, and all edges between them. Some of those edges came from
/// vertices that are gone, which makes the coarse levels too pessimistic near the cut. A level is left
/// out unless it is `least_ratio` times smaller than the one before.
Hierarchy restricted(Tasks& tasks, const Hierarchy& hierarchy, const Selection& part, double least_ratio);

}  // namespace krylith::detail::dissection

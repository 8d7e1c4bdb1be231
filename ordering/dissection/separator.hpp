#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ordering/dissection/hierarchy.hpp"

namespace krylith::detail::dissection {

/// 0 or 1 for the two parts, or `between`.
using Side = std::uint8_t;
inline constexpr Side between = 2;

using SideWeights = std::array<Weight, 3>;

/// A vertex separator: no edge joins side 0 to side 1.
struct Separator {
  Buffer<Side> sides;
  std::vector<Vertex> vertices;  ///< those between the sides
  SideWeights weights{};
};

/// How hard a separator is looked for.
struct Effort {
  int candidates;   ///< that are grown on the coarsest graph
  double survival;  ///< the share of them that goes on to each finer level
  double patience;  ///< the moves without a gain that end a pass, for each vertex of the separator
};

/// Lower is better: the separator's weight, with a penalty for unequal sides.
double cost_of(const SideWeights& weights);

/// Grows side 0 around `seed`, always by the vertex that enlarges the separator least. Neither side is left with much
/// more than half the weight, even if the graph has no good separator.
Separator grow_separator(Tasks& tasks, const WeightedGraph& graph, Vertex seed);

/// By passes of Fiduccia and Mattheyses (1982), each of which moves the separator towards one side only.
void refine(Tasks& tasks, const WeightedGraph& graph, Separator& separator, double patience);

/// Looks for the lightest separator of all within a band around this one, as a minimum cut. That crosses barriers that
/// single moves can't, such as a layer of quadratic elements.
void cut_band(Tasks& tasks, const WeightedGraph& graph, Separator& separator);

/// Of the finest graph, by the multilevel method.
Separator bisect(Tasks& tasks, const Hierarchy& hierarchy, const Effort& effort);

}  // namespace krylith::detail::dissection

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

/// Lower is better: the separator's weight, with a penalty for unequal sides.
double cost_of(const SideWeights& weights);

/// Grows side 0 around `seed`, always by the vertex that enlarges the separator least. Neither side is left with much
/// more than half the weight, even if the graph has no good separator.
Separator grow_separator(Tasks& tasks, const WeightedGraph& graph, Vertex seed);

/// By passes of Fiduccia and Mattheyses (1982), each of which moves the separator towards one side only.
void refine(Tasks& tasks, const WeightedGraph& graph, Separator& separator);

/// Of the finest graph, by the multilevel method. `effort` is the number of separators that it starts from.
Separator bisect(Tasks& tasks, const Hierarchy& hierarchy, int effort);

}  // namespace krylith::detail::dissection

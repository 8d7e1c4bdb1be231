#pragma once

#include "core/loops/teams.hpp"
#include "ordering/coarsening/graph.hpp"

namespace krylith::detail::coarsening {

/// A graph and its Matching, as kernels see them.
struct Pairs {
  GraphView graph;
  const Vertex* mates;
  const Vertex* firsts;
  const Vertex* parents;

  /// The second is empty for a single vertex.
  constexpr Row first_row(std::int64_t pair) const { return graph.rows[firsts[pair]]; }
  constexpr Row second_row(std::int64_t pair) const {
    const Vertex v = firsts[pair];
    return mates[v] != v ? graph.rows[mates[v]] : Row{0, 0};
  }
};

/// Over pairs.
struct MeasurePair {
  Pairs pairs;
  Weight* weights;
  std::int32_t* edges;

  constexpr void operator()(std::int64_t pair) const {
    const Vertex v = pairs.firsts[pair];
    const Vertex mate = pairs.mates[v];
    weights[pair] = pairs.graph.weights[v] + (mate != v ? pairs.graph.weights[mate] : 0);
    edges[pair] = pairs.first_row(pair).length() + pairs.second_row(pair).length();
  }
};

/// Over teams of pairs: the members' edges, between pairs.
struct ListEdges {
  Pairs pairs;
  const std::int32_t* offsets;
  Vertex* tails;
  Vertex* heads;
  Weight* weights;

  KRYLITH_ANY_RUNNER
  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t pair) const {
    const Row first = pairs.first_row(pair);
    const Row second = pairs.second_row(pair);
    for (std::int32_t e = team.lane; e < first.length() + second.length(); e += team.size) {
      const std::uint32_t k = e < first.length() ? first.begin + e : second.begin + (e - first.length());
      const std::int32_t place = offsets[pair] + e;
      tails[place] = static_cast<Vertex>(pair);
      heads[place] = pairs.parents[pairs.graph.adjacency[k]];
      weights[place] = pairs.graph.edge_weight(k);
    }
  }
};

/// Of sorted edges: whether one is neither a loop nor the same as the one before.
struct IsNewEdge {
  const Vertex* heads;
  const Vertex* tails;

  constexpr bool repeats(std::int32_t k) const { return k > 0 && heads[k] == heads[k - 1] && tails[k] == tails[k - 1]; }
  constexpr std::int32_t operator()(std::int32_t k) const { return heads[k] != tails[k] && !repeats(k) ? 1 : 0; }
};

/// Over sorted edges.
struct MergeEdges {
  IsNewEdge sorted;
  std::int64_t count;
  const std::int32_t* order;
  const Weight* listed_weights;
  const std::int32_t* places;
  Vertex* adjacency;
  Weight* weights;

  constexpr void operator()(std::int64_t k) const {
    if (places[k] == places[k + 1]) return;
    Weight sum = listed_weights[order[k]];
    for (auto next = static_cast<std::int32_t>(k + 1); next < count && sorted.repeats(next); ++next)
      sum += listed_weights[order[next]];
    adjacency[places[k]] = sorted.tails[k];
    weights[places[k]] = sum;
  }
};

/// Of each pair's two bounds.
struct BoundOfRow {
  const std::int32_t* offsets;
  const std::int32_t* places;

  constexpr std::int32_t operator()(std::int32_t k) const { return places[offsets[k / 2 + k % 2]]; }
};

}  // namespace krylith::detail::coarsening

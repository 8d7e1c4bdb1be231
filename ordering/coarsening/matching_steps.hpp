#pragma once

#include <algorithm>

#include "ordering/coarsening/graph.hpp"

namespace krylith::detail::coarsening {

/// Over vertices. Their lightness is the weight's reciprocal, and zero once they are matched.
struct FindLightness {
  const Weight* weights;
  float* lightness;

  constexpr void operator()(std::int64_t v) const { lightness[v] = 1 / static_cast<float>(weights[v]); }
};

/// Over vertices: each chooses the free neighbour that is joined to it most strongly for its weight, or else itself.
/// An edge has the same rating from both ends, and a hash breaks ties.
template <bool HasEdgeWeights>
struct ChooseMate {
  GraphView graph;
  const float* lightness;
  Weight heaviest;
  bool is_first_round;
  Vertex* choices;

  KRYLITH_PORTABLE void operator()(std::int64_t vertex) const {
    const auto v = static_cast<std::uint32_t>(vertex);
    const float own = lightness[v];
    // Only a single vertex whose choice was taken chooses again.
    if (!is_first_round && (static_cast<int>(own > 0) & static_cast<int>(lightness[choices[v]] == 0)) == 0) return;
    const Weight room = heaviest - graph.weights[v];
    const float least_lightness = 1 / static_cast<float>(std::max(room, 1));
    std::uint64_t best = 0;
    for (std::uint32_t k = graph.rows[v].begin, end = graph.rows[v].end; k < end; ++k) {
      const auto u = static_cast<std::uint32_t>(graph.adjacency[k]);
      const float strength = HasEdgeWeights ? static_cast<float>(graph.edge_weights[k]) : 1;
      const float rating = strength * (own * lightness[u]);
      const std::uint32_t noise = ((u ^ v) * 0x9e3779b1U + (u + v)) * 0x85ebca6bU >> 16U;
      const std::uint32_t rank = __builtin_bit_cast(std::uint32_t, rating) ^ noise;
      const std::uint64_t is_free = lightness[u] > least_lightness ? ~std::uint64_t{0} : 0;
      best = std::max(best, (std::uint64_t{rank} << 32U | u) & is_free);
    }
    choices[v] = static_cast<Vertex>(best == 0 ? v : best & 0xffffffffU);
  }
};

/// Over vertices. Products take the place of branches, which would be random.
struct PairMutualChoices {
  const Vertex* choices;
  Vertex* mates;
  float* lightness;

  constexpr void operator()(std::int64_t vertex) const {
    const auto v = static_cast<Vertex>(vertex);
    const Vertex step = (choices[v] - v) * static_cast<int>(choices[choices[v]] == v);
    mates[v] = v + step;
    lightness[v] *= static_cast<float>(step == 0);
  }
};

/// Of vertices: the neighbour with the most neighbours, or `size` if there is none. For a vertex that is matched or
/// too heavy it is size + 1.
struct HubOfSingle {
  GraphView graph;
  const Vertex* mates;
  Weight heaviest;

  constexpr Vertex operator()(Vertex v) const {
    if (mates[v] != v || graph.weights[v] > heaviest / 2) return graph.size + 1;
    Vertex hub = graph.size;
    std::int32_t most = 0;
    for (std::uint32_t k = graph.rows[v].begin; k < graph.rows[v].end; ++k) {
      const Vertex u = graph.adjacency[k];
      const std::int32_t degree = graph.rows[u].length();
      if (degree < most || (degree == most && u > hub)) continue;
      hub = u;
      most = degree;
    }
    return hub;
  }
};

/// Over vertices in the order of their hubs: every second one takes the one before.
struct PairAroundHubs {
  Vertex size;
  const Vertex* hubs;
  const Vertex* vertices;
  Vertex* mates;

  constexpr void operator()(std::int64_t k) const {
    if (hubs[k] > size || (k - lower_bound<std::int64_t>(hubs, 0, k, hubs[k])) % 2 == 0) return;
    mates[vertices[k]] = vertices[k - 1];
    mates[vertices[k - 1]] = vertices[k];
  }
};

struct IsFirstOfPair {
  const Vertex* mates;

  constexpr std::int32_t operator()(Vertex v) const { return mates[v] >= v ? 1 : 0; }
};

struct PairOf {
  const Vertex* mates;
  const std::int32_t* pairs_before;

  constexpr Vertex operator()(Vertex v) const { return pairs_before[std::min(v, mates[v])]; }
};

}  // namespace krylith::detail::coarsening

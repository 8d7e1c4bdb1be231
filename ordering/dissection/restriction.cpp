#include <utility>

#include "ordering/dissection/hierarchy.hpp"

namespace krylith::detail::dissection {
namespace {

/// Some of a level's vertices, with weights of their own.
struct Selection {
  Vertex size;
  Buffer<Vertex> members;
  Buffer<Weight> weights;  ///< of the members
  Buffer<Vertex> places;   ///< of all vertices, among the members
};

Selection selection_of(const WeightedGraph& graph, std::span<const Vertex> members) {
  const auto size = static_cast<Vertex>(members.size());
  Selection chosen{size, Buffer<Vertex>(size), Buffer<Weight>(size), Buffer<Vertex>(graph.size, no_vertex)};
  for (Vertex k = 0; k < size; ++k) {
    chosen.members[k] = members[k];
    chosen.weights[k] = graph.weights[members[k]];
    chosen.places[members[k]] = k;
  }
  return chosen;
}

Selection parents_of(const Selection& children, const Buffer<Vertex>& parents, Vertex coarse_size) {
  const Buffer<Vertex> places(coarse_size, 0);  // which holds the weights at first
  for (Vertex k = 0; k < children.size; ++k) places[parents[children.members[k]]] += children.weights[k];
  const Vertex room = std::min(children.size, coarse_size) + 1;
  const Buffer<Vertex> members(room);
  const Buffer<Weight> weights(room);
  Vertex size = 0;
  for (Vertex v = 0; v < coarse_size; ++v) {
    const Weight weight = places[v];
    const Vertex is_chosen = weight > 0 ? 1 : 0;
    members[size] = v;
    weights[size] = weight;
    places[v] = (size + 1) * is_chosen - 1;
    size += is_chosen;
  }
  return {size, members, weights, places};
}

WeightedGraph subgraph(Tasks& tasks, const WeightedGraph& graph, const Selection& chosen) {
  return induced_subgraph(
      tasks, [&](Vertex v) { return graph.neighbours(v); }, std::span(chosen.members.data(), chosen.size),
      chosen.places.data(), chosen.weights);
}

}  // namespace

Hierarchy restricted(Tasks& tasks, const Hierarchy& hierarchy, std::span<const Vertex> members, double least_ratio) {
  Selection chosen = selection_of(hierarchy[0].graph, members);
  Hierarchy result;
  result.reserve(hierarchy.size());
  result.push_back({subgraph(tasks, hierarchy[0].graph, chosen), {}});

  Buffer<Vertex> ancestors = chosen.members;  // of the vertices of the result's last level, in the level at hand
  for (std::size_t l = 1; l < hierarchy.size() && result.back().graph.size > coarsest_size; ++l) {
    const Vertex size = result.back().graph.size;
    const Buffer<Vertex>& parents = hierarchy[l - 1].parents;
    chosen = parents_of(chosen, parents, hierarchy[l].graph.size);
    for (Vertex v = 0; v < size; ++v) ancestors[v] = parents[ancestors[v]];
    if (chosen.size * least_ratio > size && chosen.size > coarsest_size && l + 1 < hierarchy.size()) continue;
    for (Vertex v = 0; v < size; ++v) ancestors[v] = chosen.places[ancestors[v]];
    result.back().parents = std::exchange(ancestors, chosen.members);
    result.push_back({subgraph(tasks, hierarchy[l].graph, chosen), {}});
  }
  return result;
}

}  // namespace krylith::detail::dissection

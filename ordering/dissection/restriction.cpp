#include <atomic>

#include "ordering/dissection/hierarchy.hpp"

namespace krylith::detail::dissection {
namespace {

/// What a part has of one level.
struct Share {
  Selection vertices;
  Buffer<Weight> weights;  ///< of its members, counting only what lies in the part
};

/// `parents` has that of each member of `children`.
Share coarser_share(Tasks& tasks, const Share& children, const Buffer<Vertex>& parents, Vertex coarse_size) {
  const Buffer<Weight> sums(coarse_size);
  tasks.for_vertices(coarse_size, [sum = sums.data()](Vertex v) { sum[v] = 0; });
  const Vertex size = children.vertices.size;
  if (tasks.would_share(size / 4)) {  // an atomic addition takes several times as long
    tasks.for_vertices(size, [&](Vertex k) { std::atomic_ref(sums[parents[k]]) += children.weights[k]; });
  } else {
    for (Vertex k = 0; k < size; ++k) sums[parents[k]] += children.weights[k];
  }
  const Selection chosen = select(tasks, coarse_size, [sum = sums.data()](Vertex v) { return sum[v] > 0; });
  return {chosen, gathered(tasks, sums, chosen)};
}

/// Gives each member as many places as it has neighbours in the whole graph, and returns their total.
std::int64_t reserve_rows(Tasks& tasks, const WeightedGraph& graph, const Selection& chosen, const Buffer<Row>& rows) {
  const auto room = [&](Vertex v) { return graph.degree(chosen.members[v]); };
  const auto sum = [&](Vertex first, Vertex last) {
    std::int64_t total = 0;
    for (Vertex v = first; v < last; ++v) total += room(v);
    return total;
  };
  return tasks.scan(chosen.size, sum, [&](Vertex first, Vertex last, std::int64_t next) {
    for (Vertex v = first; v < last; next += room(v++)) rows[v].begin = static_cast<std::uint32_t>(next);
    return next;
  });
}

WeightedGraph subgraph(Tasks& tasks, const WeightedGraph& graph, const Share& share) {
  const Selection& chosen = share.vertices;
  const Buffer<Row> rows(chosen.size);
  const std::int64_t capacity = reserve_rows(tasks, graph, chosen, rows);
  const Buffer<Vertex> adjacency(capacity);
  tasks.for_ranges(chosen.size, capacity, [&](Vertex first, Vertex last) {
    Vertex* const kept = adjacency.data();
    const Vertex* const members = chosen.members.data();
    const Vertex* const place_of = chosen.places.data();
    std::uint32_t end = first < last ? rows[first].begin : 0;
    for (Vertex v = first; v < last; ++v) {
      const std::uint32_t begin = end;
      for (const Vertex u : graph.neighbours(members[v])) {
        const Vertex place = place_of[u];
        kept[end] = place;
        end += place != no_vertex ? 1 : 0;
      }
      rows[v] = {begin, end};
    }
  });
  return {chosen.size, capacity, share.weights, rows, adjacency};
}

}  // namespace

Hierarchy restricted(Tasks& tasks, const Hierarchy& hierarchy, const Selection& part, double least_ratio) {
  Share share{part, gathered(tasks, hierarchy[0].graph.weights, part)};
  Hierarchy result;
  result.reserve(hierarchy.size());
  result.push_back({subgraph(tasks, hierarchy[0].graph, share), {}});

  for (std::size_t l = 1; l < hierarchy.size() && share.vertices.size > coarsest_size; ++l) {
    const Buffer<Vertex> parents = gathered(tasks, hierarchy[l - 1].parents, share.vertices);
    const Share coarser = coarser_share(tasks, share, parents, hierarchy[l].graph.size);
    tasks.for_vertices(share.vertices.size, [&](Vertex k) { parents[k] = coarser.vertices.places[parents[k]]; });
    share = coarser;

    Level& last = result.back();
    if (last.parents.data() == nullptr) {
      last.parents = parents;
    } else {  // the level before was left out
      tasks.for_vertices(last.graph.size, [&](Vertex v) { last.parents[v] = parents[last.parents[v]]; });
    }
    const Vertex size = share.vertices.size;
    if (size * least_ratio <= last.graph.size || size <= coarsest_size || l + 1 == hierarchy.size()) {
      result.push_back({subgraph(tasks, hierarchy[l].graph, share), {}});
    }
  }
  return result;
}

}  // namespace krylith::detail::dissection

#include "ordering/dissection/hierarchy.hpp"

#include <numeric>

#include "core/interruption.hpp"

namespace krylith::detail::dissection {
namespace {

/// Below this a level takes a GPU longer to launch than the host to compute.
constexpr std::int64_t fewest_edges_for_gpu = 30'000;

coarsening::Graph moved_to_host(const coarsening::Graph& graph) {
  return {on_host(graph.weights), on_host(graph.bounds), on_host(graph.adjacency),
          graph.edge_weights ? std::optional(on_host(*graph.edge_weights)) : std::nullopt};
}

}  // namespace

Hierarchy coarsen(coarsening::Graph graph) {
  Hierarchy hierarchy{{downloaded(graph), {}}};
  const Weight* const weights = hierarchy[0].graph.weights.data();
  const Weight heaviest = std::reduce(weights, weights + graph.size()) / (coarsest_size / 3) + 2;
  while (graph.size() > coarsest_size) {
    interruption_point();
    if (graph.adjacency.size() < fewest_edges_for_gpu) graph = moved_to_host(graph);
    const coarsening::Matching matching = match_heavy_edges(graph, heaviest);
    if (static_cast<double>(matching.firsts.size()) > 0.94 * graph.size()) break;
    graph = graph.executor().is_gpu() ? contract_by_sorting(graph, matching) : contract_by_hashing(graph, matching);
    hierarchy.back().parents = Buffer<Vertex>(matching.parents);
    hierarchy.push_back({downloaded(graph), {}});
  }
  return hierarchy;
}

}  // namespace krylith::detail::dissection

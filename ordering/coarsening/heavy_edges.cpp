#include "formats/conversion/tabulate.hpp"
#include "ordering/coarsening/matching_steps.hpp"

namespace krylith::detail::coarsening {
namespace {

/// Pairs the vertices that choose each other, in rounds (Manne and Bisseling, 2007). No round depends on the order of
/// its vertices.
template <bool HasEdgeWeights>
Indices match_in_rounds(const Graph& graph, Weight heaviest) {
  constexpr int rounds = 4;
  const Executor& exec = graph.executor();
  const Vertex size = graph.size();
  auto mates = Indices::uninitialized(exec, size);
  auto choices = Indices::uninitialized(exec, size);
  auto lightness = Array<float>::uninitialized(exec, size);
  for_each(exec, size, FindLightness{graph.weights.data(), lightness.data()});
  for (int round = 0; round < rounds; ++round) {
    for_each(exec, size,
             ChooseMate<HasEdgeWeights>{graph.view(), lightness.data(), heaviest, round == 0, choices.data()});
    for_each(exec, size, PairMutualChoices{choices.data(), mates.data(), lightness.data()});
  }
  return mates;
}

/// Around a hub most vertices stay single. This pairs those that share a neighbour (LaSalle and others, 2015), and
/// those that have none.
void match_two_hops(const Graph& graph, Weight heaviest, Indices& mates) {
  const Executor& exec = graph.executor();
  const Vertex size = graph.size();
  const auto [hubs, vertices] =
      stable_sort(tabulated(exec, size, HubOfSingle{graph.view(), mates.data(), heaviest}), size + std::int64_t{2});
  for_each(exec, size, PairAroundHubs{size, hubs.data(), vertices.data(), mates.data()});
}

Matching numbered(const Indices& mates) {
  const Executor& exec = mates.executor();
  const Indices pairs_before = prefix_sums(tabulated(exec, mates.size(), IsFirstOfPair{mates.data()}));
  return {mates, flagged_places(pairs_before),
          tabulated(exec, mates.size(), PairOf{mates.data(), pairs_before.data()})};
}

}  // namespace

Matching match_heavy_edges(const Graph& graph, Weight heaviest) {
  Indices mates = (graph.edge_weights ? match_in_rounds<true> : match_in_rounds<false>)(graph, heaviest);
  Matching matching = numbered(mates);
  if (4 * matching.firsts.size() <= 3 * mates.size()) return matching;
  match_two_hops(graph, heaviest, mates);
  return numbered(mates);
}

}  // namespace krylith::detail::coarsening

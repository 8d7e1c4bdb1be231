#include <bit>
#include <vector>

#include "formats/conversion/moves.hpp"
#include "formats/conversion/tabulate.hpp"
#include "krylith/detail/parallel_for.hpp"
#include "ordering/coarsening/contraction_steps.hpp"

namespace krylith::detail::coarsening {
namespace {

/// What both ways begin with.
struct MeasuredPairs {
  MeasuredPairs(const Graph& graph, const Matching& matching)
      : pairs{graph.view(), matching.mates.data(), matching.firsts.data(), matching.parents.data()},
        weights(Indices::uninitialized(graph.executor(), matching.firsts.size())),
        offsets(Indices::uninitialized(graph.executor(), weights.size())) {
    for_each(graph.executor(), weights.size(), MeasurePair{pairs, weights.data(), offsets.data()});
    offsets = prefix_sums(offsets);
  }

  Pairs pairs;
  Indices weights;
  Indices offsets;  ///< of the members' edges
};

/// Sums the edges that lead to the same vertex, through a hash table that needs no clearing: a slot is free if its edge
/// lies before the current row.
class RowMerger {
 public:
  /// In place. Rows must come in the order in which they lie. Returns the new end.
  std::uint32_t merge(Vertex* adjacency, Weight* edge_weights, Row row) {
    const std::size_t room = std::size_t{8} * (row.end - row.begin);
    if (slots_.size() < room) slots_.assign(std::bit_ceil(room), {});
    Slot* const slots = slots_.data();
    const std::size_t mask = slots_.size() - 1;
    const int shift = std::countl_zero(mask);
    std::uint32_t end = row.begin;
    for (std::uint32_t k = row.begin; k < row.end; ++k) {
      const Vertex u = adjacency[k];
      const Weight weight = edge_weights[k];
      std::size_t s = static_cast<std::uint64_t>(u) * 0x9e3779b97f4a7c15U >> shift;
      // Whether an edge is new is too random for a branch, so masks take the place of one.
      const auto is_taken = [&] { return 0U - static_cast<std::uint32_t>(slots[s].edge_end > row.begin); };
      while ((is_taken() & (slots[s].vertex ^ u)) != 0) s = (s + 1) & mask;
      const std::uint32_t is_known = is_taken();
      const std::uint32_t edge = ((slots[s].edge_end - 1) & is_known) | (end & ~is_known);
      const auto sum = static_cast<Weight>((slots[s].sum & is_known) + weight);
      slots[s] = {u, edge + 1, sum};
      adjacency[edge] = u;
      edge_weights[edge] = sum;
      end += is_known + 1;
    }
    return end;
  }

 private:
  struct Slot {
    Vertex vertex = no_vertex;
    std::uint32_t edge_end = 0;
    Weight sum = 0;
  };

  std::vector<Slot> slots_ = std::vector<Slot>(1024);
};

/// Writes the rows of the pairs from `first` up to `last` one after another, from the place `end` on.
void merge_rows(const Pairs pairs, Vertex first, Vertex last, std::uint32_t end, Graph& coarse) {
  Vertex* const adjacency = coarse.adjacency.data();
  Weight* const edge_weights = coarse.edge_weights->data();  // NOLINT(*-unchecked-optional-access): its caller sets it
  const GraphView graph = pairs.graph;
  RowMerger merger;
  for (Vertex pair = first; pair < last; ++pair) {
    if (pair + 8 < last) {
      const std::uint32_t coming = pairs.second_row(pair + 8).begin;
      __builtin_prefetch(graph.adjacency + coming);
      if (graph.edge_weights != nullptr) __builtin_prefetch(graph.edge_weights + coming);
    }
    // The row starts with a loop, which collects the edge within the pair and is then left out.
    const std::uint32_t begin = end++;
    adjacency[begin] = pair;
    edge_weights[begin] = 0;
    for (const Row row : {pairs.first_row(pair), pairs.second_row(pair)}) {
      for (std::uint32_t k = row.begin; k < row.end; ++k, ++end) {
        adjacency[end] = pairs.parents[graph.adjacency[k]];
        edge_weights[end] = graph.edge_weight(k);
      }
    }
    end = merger.merge(adjacency, edge_weights, {begin, end});
    rows_in(coarse.bounds)[pair] = {begin + 1, end};
  }
}

}  // namespace

Graph contract_by_hashing(const Graph& graph, const Matching& matching) {
  const Executor& exec = graph.executor();
  const MeasuredPairs measured(graph, matching);
  const std::int64_t size = measured.weights.size();
  const std::int64_t capacity = last(measured.offsets) + size;
  Graph coarse{measured.weights, Indices::uninitialized(exec, 2 * size), Indices::uninitialized(exec, capacity),
               Indices::uninitialized(exec, capacity)};
  const cpu::Ranges ranges(size, 1 + size / std::clamp<std::int64_t>(capacity >> 15, 1, 256));
  parallel_for(exec, ranges.count(), [&](std::int64_t range) {
    const auto first = static_cast<Vertex>(ranges.begin(static_cast<int>(range)));
    merge_rows(measured.pairs, first, static_cast<Vertex>(ranges.end(static_cast<int>(range))),
               static_cast<std::uint32_t>(measured.offsets.data()[first]) + first, coarse);
  });
  return coarse;
}

// The edges are listed by their tails, so one stable sort by their heads gives the transpose with sorted rows. That is
// the same graph, with the same offsets.
Graph contract_by_sorting(const Graph& graph, const Matching& matching) {
  const Executor& exec = graph.executor();
  const MeasuredPairs measured(graph, matching);
  const std::int64_t size = measured.weights.size();
  const std::int64_t count = last(measured.offsets);
  auto tails = Indices::uninitialized(exec, count);
  auto listed_heads = Indices::uninitialized(exec, count);
  auto listed_weights = Indices::uninitialized(exec, count);
  for_each_team(
      exec, size, team_size(static_cast<double>(count), 2.0 * static_cast<double>(size + 1)),
      ListEdges{measured.pairs, measured.offsets.data(), tails.data(), listed_heads.data(), listed_weights.data()});
  const auto [heads, order] = stable_sort(listed_heads, size);
  tails = gathered(tails, order);

  const IsNewEdge sorted{heads.data(), tails.data()};
  const Indices places = prefix_sums(tabulated(exec, count, sorted));
  auto adjacency = Indices::uninitialized(exec, last(places));
  auto edge_weights = Indices::uninitialized(exec, adjacency.size());
  for_each(exec, count,
           MergeEdges{sorted, count, order.data(), listed_weights.data(), places.data(), adjacency.data(),
                      edge_weights.data()});
  return {measured.weights, tabulated(exec, 2 * size, BoundOfRow{measured.offsets.data(), places.data()}), adjacency,
          edge_weights};
}

}  // namespace krylith::detail::coarsening

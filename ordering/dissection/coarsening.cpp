#include <bit>
#include <numeric>
#include <utility>

#include "ordering/dissection/hierarchy.hpp"

namespace krylith::detail::dissection {
namespace {

constexpr int matching_rounds = 4;

/// An edge weighs as many edges of the finest graph as it stands for.
struct EdgeWeightedGraph : WeightedGraph {
  Buffer<Weight> edge_weights;  ///< empty if all are 1
};

/// The neighbour that is joined to v most strongly for its weight, among those lighter than the bound. An edge has
/// the same rating from both ends, and a hash breaks ties. If there is none, it is v.
template <bool HasEdgeWeights>
Vertex favourite(const EdgeWeightedGraph& graph, const float* lightness, float least_lightness, Vertex v) {
  const Vertex* const adjacency = graph.adjacency.data();
  const Weight* const edge_weights = graph.edge_weights.data();
  const float own = lightness[v];
  std::uint64_t best = 0;
  for (std::uint32_t k = graph.rows[v].begin, end = graph.rows[v].end; k < end; ++k) {
    const auto u = static_cast<std::uint32_t>(adjacency[k]);
    const float strength = HasEdgeWeights ? static_cast<float>(edge_weights[k]) : 1;
    const float rating = strength * (own * lightness[u]);
    const std::uint32_t noise = ((u ^ v) * 0x9e3779b1U + (u + v)) * 0x85ebca6bU >> 16U;
    const std::uint32_t rank = std::bit_cast<std::uint32_t>(rating) ^ noise;
    const std::uint64_t is_free = lightness[u] > least_lightness ? ~std::uint64_t{0} : 0;
    best = std::max(best, (std::uint64_t{rank} << 32U | u) & is_free);
  }
  return best == 0 ? v : static_cast<Vertex>(best & 0xffffffffU);
}

/// Pairs the vertices that choose each other, in rounds (Manne and Bisseling, 2007). No round depends on the order of
/// its vertices. A single vertex is its own mate.
Buffer<Vertex> match_heavy_edges(Tasks& tasks, const EdgeWeightedGraph& graph, Weight heaviest) {
  const Buffer<Vertex> mates(graph.size);
  const Buffer<Vertex> choices(graph.size);
  const Buffer<float> lightness(graph.size);  // the weight's reciprocal, and zero once matched
  tasks.for_vertices(graph.size, [&](Vertex v) { lightness[v] = 1 / static_cast<float>(graph.weights[v]); });
  const auto choose = graph.edge_weights.data() != nullptr ? favourite<true> : favourite<false>;
  for (int round = 0; round < matching_rounds; ++round) {
    tasks.for_ranges(graph.size, (graph.capacity >> round) + graph.size, [&](Vertex first, Vertex last) {
      const float* const light = lightness.data();
      Vertex* const choice = choices.data();
      // Only a single vertex whose choice was taken chooses again. They are listed first, to spare a random branch.
      const Buffer<Vertex> choosers(last - first);
      Vertex* const listed = choosers.data();
      Vertex count = 0;
      for (Vertex v = first; v < last; ++v) {
        listed[count] = v;
        count += round == 0 ? 1 : static_cast<int>(light[v] > 0) & static_cast<int>(light[choice[v]] == 0);
      }
      for (const Vertex v : std::span(listed, count)) {
        const Weight room = heaviest - graph.weights[v];
        choice[v] = room > 0 ? choose(graph, light, 1 / static_cast<float>(room), v) : v;
      }
    });
    tasks.for_vertices(graph.size, [choice = choices.data(), mate = mates.data(), light = lightness.data()](Vertex v) {
      const Vertex step = (choice[v] - v) * static_cast<int>(choice[choice[v]] == v);
      mate[v] = v + step;
      light[v] = std::bit_cast<float>(std::bit_cast<int>(light[v]) * static_cast<int>(step == 0));
    });
  }
  return mates;
}

/// Around a hub most vertices stay single. This pairs those that share a neighbour (LaSalle and others, 2015), and
/// those that have none.
void match_two_hops(const WeightedGraph& graph, Weight heaviest, const Buffer<Vertex>& mates) {
  const Buffer<Vertex> waiting(graph.size + std::int64_t{1}, no_vertex);
  for (Vertex v = 0; v < graph.size; ++v) {
    if (mates[v] != v || graph.weights[v] > heaviest / 2) continue;
    const auto degree = [&](Vertex u) { return graph.degree(u); };
    Vertex& other = waiting[graph.degree(v) == 0 ? graph.size : std::ranges::max(graph.neighbours(v), {}, degree)];
    if (other == no_vertex) {
      other = v;
    } else {
      mates[v] = other;
      mates[std::exchange(other, no_vertex)] = v;
    }
  }
}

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

/// Merges each vertex with its mate, and says in `parents` what it became. `firsts` has the first vertex of each pair.
EdgeWeightedGraph contract(Tasks& tasks, const EdgeWeightedGraph& graph, const Buffer<Vertex>& mates,
                           const Selection& firsts, const Buffer<Vertex>& parents) {
  const Vertex size = firsts.size;
  const Buffer<Vertex>& first_children = firsts.members;
  EdgeWeightedGraph coarse;
  coarse.size = size;
  coarse.weights = Buffer<Weight>(size);
  coarse.rows = Buffer<Row>(size);
  tasks.for_vertices(graph.size, [&](Vertex v) { parents[v] = firsts.places[std::min(v, mates[v])]; });
  tasks.for_vertices(size, [&](Vertex c) {
    const Vertex v = first_children[c];
    const bool is_pair = mates[v] != v;
    coarse.weights[c] = graph.weights[v] + (is_pair ? graph.weights[mates[v]] : 0);
    coarse.rows[c].end = 1 + graph.degree(v) + (is_pair ? graph.degree(mates[v]) : 0);
  });
  coarse.capacity = reserve_rows(tasks, coarse.rows, size, [&](Vertex c) { return coarse.rows[c].end; });
  coarse.adjacency = Buffer<Vertex>(coarse.capacity);
  coarse.edge_weights = Buffer<Weight>(coarse.capacity);

  tasks.for_ranges(size, coarse.capacity, [&](Vertex first, Vertex last) {
    Vertex* const adjacency = coarse.adjacency.data();
    Weight* const edge_weights = coarse.edge_weights.data();
    const auto append_edges = [&, parent = parents.data()](Vertex v, std::uint32_t end) {
      const std::span<const Vertex> neighbours = graph.neighbours(v);
      const Weight* const weights = graph.edge_weights.data();
      for (std::size_t k = 0, start = graph.rows[v].begin; k < neighbours.size(); ++k, ++end) {
        adjacency[end] = parent[neighbours[k]];
        edge_weights[end] = weights != nullptr ? weights[start + k] : 1;
      }
      return end;
    };
    RowMerger merger;
    std::uint32_t end = coarse.rows[first].begin;
    for (Vertex c = first; c < last; ++c) {
      if (c + 8 < last) {
        const std::uint32_t coming = graph.rows[mates[first_children[c + 8]]].begin;
        __builtin_prefetch(graph.adjacency.data() + coming);
        if (graph.edge_weights.data() != nullptr) __builtin_prefetch(graph.edge_weights.data() + coming);
      }
      // The row starts with a loop, which collects the edge within the pair and is then left out.
      const std::uint32_t begin = end;
      const Vertex v = first_children[c];
      adjacency[begin] = c;
      edge_weights[begin] = 0;
      end = append_edges(v, begin + 1);
      if (mates[v] != v) end = append_edges(mates[v], end);
      end = merger.merge(adjacency, edge_weights, {begin, end});
      coarse.rows[c] = {begin + 1, end};
    }
  });
  return coarse;
}

}  // namespace

Hierarchy coarsen(Tasks& tasks, const WeightedGraph& graph) {
  const Weight total = std::reduce(graph.weights.data(), graph.weights.data() + graph.size);
  const Weight heaviest = total / (coarsest_size / 3) + 2;

  Hierarchy hierarchy{{graph, {}}};
  EdgeWeightedGraph current{graph, {}};
  while (current.size > coarsest_size) {
    const Buffer<Vertex> mates = match_heavy_edges(tasks, current, heaviest);
    const auto is_first = [&](Vertex v) { return mates[v] >= v; };
    Selection firsts = select(tasks, current.size, is_first);
    if (firsts.size > 0.75 * current.size) {
      match_two_hops(current, heaviest, mates);
      firsts = select(tasks, current.size, is_first);
    }
    if (firsts.size > 0.94 * current.size) break;

    const Buffer<Vertex> parents(current.size);
    current = contract(tasks, current, mates, firsts, parents);
    hierarchy.back().parents = parents;
    hierarchy.push_back({static_cast<const WeightedGraph&>(current), {}});
  }
  return hierarchy;
}

}  // namespace krylith::detail::dissection

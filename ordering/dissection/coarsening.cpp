#include <bit>
#include <numeric>
#include <utility>

#include "ordering/dissection/hierarchy.hpp"

namespace krylith::detail::dissection {
namespace {

constexpr int matching_rounds = 5;

/// The hierarchy keeps a graph only if it is this much smaller than the last that it kept.
constexpr double level_ratio = 1.0;

/// An edge weighs as many edges of the finest graph as it stands for.
struct EdgeWeightedGraph : WeightedGraph {
  Buffer<Weight> edge_weights;  ///< empty if all are 1
};

/// The neighbour that is joined to v most strongly for its weight, among those with a positive `lightness`. An edge has
/// the same rating from both ends, and a hash breaks ties.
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
    const std::uint32_t noise = ((u ^ v) * 0x9e3779b1U + (u + v)) * 0x85ebca6bU >> 14U;
    const std::uint32_t rank = std::bit_cast<std::uint32_t>(rating) ^ noise;
    const std::uint64_t is_free = lightness[u] > least_lightness ? ~std::uint64_t{0} : 0;
    best = std::max(best, (std::uint64_t{rank} << 32U | u) & is_free);
  }
  return best == 0 ? no_vertex : static_cast<Vertex>(best & 0xffffffffU);
}

/// Pairs the vertices that choose each other, in rounds (Manne and Bisseling, 2007). No round depends on the order of
/// its vertices. A single vertex is its own mate.
Buffer<Vertex> match_heavy_edges(Tasks& tasks, const EdgeWeightedGraph& graph, Weight heaviest) {
  const Buffer<Vertex> mates(graph.size);
  const Buffer<Vertex> choices(graph.size);
  const Buffer<float> lightness(graph.size);  // the weight's reciprocal, and zero once matched
  tasks.for_ranges(graph.size, graph.size, [&](Vertex first, Vertex last) {
    for (Vertex v = first; v < last; ++v) {
      mates[v] = v;
      lightness[v] = 1 / static_cast<float>(graph.weights[v]);
    }
  });
  const auto choose = graph.edge_weights.data() != nullptr ? favourite<true> : favourite<false>;
  for (int round = 0; round < matching_rounds; ++round) {
    tasks.for_ranges(graph.size, graph.capacity >> round, [&](Vertex first, Vertex last) {
      for (Vertex v = first; v < last; ++v) {
        if (round > 0 && (choices[v] == no_vertex || mates[v] != v || mates[choices[v]] == choices[v])) continue;
        const Weight room = heaviest - graph.weights[v];
        choices[v] = room > 0 ? choose(graph, lightness.data(), 1 / static_cast<float>(room), v) : no_vertex;
      }
    });
    tasks.for_ranges(graph.size, std::int64_t{2} * graph.size, [&](Vertex first, Vertex last) {
      for (Vertex v = first; v < last; ++v) {
        if (choices[v] == no_vertex || choices[choices[v]] != v) continue;
        mates[v] = choices[v];
        lightness[v] = 0;
      }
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
    const auto weight_of = [&](Vertex u) { return graph.degree(u); };
    Vertex& other = waiting[graph.degree(v) == 0 ? graph.size : std::ranges::max(graph.neighbours(v), {}, weight_of)];
    if (other == no_vertex) {
      other = v;
    } else {
      mates[v] = other;
      mates[std::exchange(other, no_vertex)] = v;
    }
  }
}

/// Sums the edges of one coarse vertex after another, through a hash table that needs no clearing: a slot is free if
/// its edge lies before the current row.
class RowMerger {
 public:
  RowMerger(const EdgeWeightedGraph& coarse, std::uint32_t start)
      : adjacency_(coarse.adjacency.data()), edge_weights_(coarse.edge_weights.data()), end_(start) {}

  /// The row starts with a loop, which collects the edge within the pair and is then left out.
  void begin_row(Vertex v, std::uint32_t most_edges) {
    if (slots_.size() < std::size_t{4} * most_edges) slots_.assign(std::bit_ceil(std::size_t{4} * most_edges), {});
    begin_ = end_;
    add(v, 0);
  }

  void add(Vertex u, Weight weight) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t s = static_cast<std::uint64_t>(u) * 0x9e3779b97f4a7c15U >> 32U & mask;
    while (static_cast<int>(slots_[s].edge_end > begin_) & static_cast<int>(slots_[s].vertex != u)) s = (s + 1) & mask;
    const std::uint32_t is_new = slots_[s].edge_end <= begin_ ? 1 : 0;
    const std::uint32_t edge = std::max(slots_[s].edge_end - 1 + is_new, end_ * is_new);
    edge_weights_[end_] = 0;
    slots_[s] = {u, edge + 1};
    adjacency_[edge] = u;
    edge_weights_[edge] += weight;
    end_ += is_new;
  }

  Row row() const { return {begin_ + 1, end_}; }

 private:
  struct Slot {
    Vertex vertex = no_vertex;
    std::uint32_t edge_end = 0;
  };

  std::vector<Slot> slots_ = std::vector<Slot>(1024);
  Vertex* adjacency_;
  Weight* edge_weights_;
  std::uint32_t begin_ = 0;
  std::uint32_t end_;
};

/// Merges each vertex with its mate, and says in `parents` what it became.
EdgeWeightedGraph contract(Tasks& tasks, const EdgeWeightedGraph& graph, const Buffer<Vertex>& mates, Vertex size,
                           const Buffer<Vertex>& parents) {
  EdgeWeightedGraph coarse;
  coarse.size = size;
  coarse.weights = Buffer<Weight>(size);
  coarse.rows = Buffer<Row>(size);
  const Buffer<Vertex> first_children(size);
  const auto most_edges = [&](Vertex v) { return 1 + graph.degree(v) + (mates[v] != v ? graph.degree(mates[v]) : 0); };
  for (Vertex v = 0, c = 0; c < size; ++v) {
    first_children[c] = v;
    c += mates[v] >= v ? 1 : 0;
  }
  tasks.for_ranges(size, std::int64_t{4} * size, [&](Vertex first, Vertex last) {
    for (Vertex c = first; c < last; ++c) {
      const Vertex v = first_children[c];
      parents[v] = parents[mates[v]] = c;
      coarse.weights[c] = graph.weights[v] + (mates[v] != v ? graph.weights[mates[v]] : 0);
      coarse.rows[c].end = most_edges(v);
    }
  });
  for (Vertex c = 0; c < size; ++c) {
    coarse.rows[c].begin = static_cast<std::uint32_t>(coarse.capacity);
    coarse.capacity += coarse.rows[c].end;
  }
  coarse.adjacency = Buffer<Vertex>(coarse.capacity);
  coarse.edge_weights = Buffer<Weight>(coarse.capacity);

  tasks.for_ranges(size, coarse.capacity, [&](Vertex first, Vertex last) {
    if (first == last) return;
    RowMerger merger(coarse, coarse.rows[first].begin);
    const auto add_edges = [&, adjacency = graph.adjacency.data(), edge_weights = graph.edge_weights.data(),
                            parent = parents.data()](Vertex v) {
      for (std::uint32_t k = graph.rows[v].begin, end = graph.rows[v].end; k < end; ++k) {
        merger.add(parent[adjacency[k]], edge_weights != nullptr ? edge_weights[k] : 1);
      }
    };
    for (Vertex c = first; c < last; ++c) {
      const Vertex v = first_children[c];
      merger.begin_row(c, coarse.rows[c].end);
      add_edges(v);
      if (mates[v] != v) add_edges(mates[v]);
      coarse.rows[c] = merger.row();
    }
  });
  return coarse;
}

Vertex count_pairs(const Buffer<Vertex>& mates, Vertex size) {
  Vertex pairs = 0;
  for (Vertex v = 0; v < size; ++v) pairs += mates[v] > v ? 1 : 0;
  return pairs;
}

}  // namespace

Hierarchy coarsen(Tasks& tasks, const WeightedGraph& graph) {
  const Weight total = std::reduce(graph.weights.data(), graph.weights.data() + graph.size);
  const Weight heaviest = total / (coarsest_size / 3) + 2;

  Hierarchy hierarchy{{graph, {}}};
  EdgeWeightedGraph current{graph, {}};
  while (current.size > coarsest_size) {
    const Buffer<Vertex> mates = match_heavy_edges(tasks, current, heaviest);
    Vertex pairs = count_pairs(mates, current.size);
    if (pairs < current.size / 3) {
      match_two_hops(current, heaviest, mates);
      pairs = count_pairs(mates, current.size);
    }
    if (pairs < current.size / 16) break;

    const Buffer<Vertex> parents(current.size);
    current = contract(tasks, current, mates, current.size - pairs, parents);
    const std::size_t last = hierarchy.size() - 1;
    if (last > 0 && hierarchy[last].graph.size * level_ratio > hierarchy[last - 1].graph.size) {
      hierarchy.pop_back();
      const Buffer<Vertex>& ancestors = hierarchy.back().parents;
      tasks.for_ranges(hierarchy.back().graph.size, hierarchy.back().graph.size, [&](Vertex first, Vertex end) {
        for (Vertex v = first; v < end; ++v) ancestors[v] = parents[ancestors[v]];
      });
    } else {
      hierarchy.back().parents = parents;
    }
    hierarchy.push_back({static_cast<const WeightedGraph&>(current), {}});
  }
  return hierarchy;
}

}  // namespace krylith::detail::dissection

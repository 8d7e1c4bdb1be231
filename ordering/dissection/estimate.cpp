#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

#include "ordering/dissection/dissection.hpp"
#include "ordering/dissection/separator.hpp"

namespace krylith::detail::dissection {
namespace {

/// A multilevel separator weighs about this share of a refined level of a search.
constexpr double multilevel_gain = 0.85;

/// The path ends at a part of so many vertices. It counts as one front, with a share of its halo.
constexpr int smallest_part = 6;
constexpr double last_halo_share = 0.6;

/// A breadth-first search on all threads. What it has reached lies on side 0, but for the last level, which is the
/// separator.
class LevelSearch {
 public:
  LevelSearch(Tasks& tasks, const WeightedGraph& graph)
      : tasks_(tasks), graph_(graph), sides_(graph.size, 1), queue_(graph.size) {}

  Weight passed() const { return passed_; }
  std::span<const Vertex> level() const { return {queue_.data() + begin_, queue_.data() + end_}; }

  /// Within a level, the order depends on the threads.
  Vertex least_in_level() const { return std::ranges::min(level()); }

  Vertex first_unreached() {
    while (unreached_ < graph_.size && sides_[unreached_] != 1) ++unreached_;
    return unreached_ < graph_.size ? unreached_ : no_vertex;
  }

  void start_from(Vertex v) {
    sides_[v] = 0;
    queue_[end_++] = v;
  }

  Weight level_weight() const {
    return std::accumulate(level().begin(), level().end(), 0,
                           [&](Weight sum, Vertex v) { return sum + graph_.weights[v]; });
  }

  void advance() {
    const std::span<const Vertex> last = level();
    passed_ += level_weight();
    std::atomic<Vertex> end = end_;
    const auto size = static_cast<Vertex>(last.size());
    constexpr int cache_miss = 8;  // as so many edges
    tasks_.for_ranges(size, size * (graph_.capacity / graph_.size + 1) * cache_miss, [&](Vertex first, Vertex stop) {
      std::vector<Vertex> reached;
      for (Vertex k = first; k < stop; ++k) {
        if (k + 16 < stop) __builtin_prefetch(&graph_.rows[last[k + 16]]);
        if (k + 8 < stop) __builtin_prefetch(graph_.neighbours(last[k + 8]).data());
        for (const Vertex u : graph_.neighbours(last[k])) {
          const std::atomic_ref side(sides_[u]);
          if (side.load(std::memory_order_relaxed) == 1 && side.exchange(0) == 1) reached.push_back(u);
        }
      }
      std::ranges::copy(reached, queue_.data() + end.fetch_add(static_cast<Vertex>(reached.size())));
    });
    begin_ = std::exchange(end_, end);
  }

  Separator separator(Weight total) const {
    const Weight weight = level_weight();
    Separator result{sides_, {level().begin(), level().end()}, {passed_, total - passed_ - weight, weight}};
    std::ranges::sort(result.vertices);
    for (const Vertex v : result.vertices) sides_[v] = between;
    return result;
  }

 private:
  Tasks& tasks_;
  const WeightedGraph& graph_;
  Buffer<Side> sides_;
  Buffer<Vertex> queue_;
  Vertex begin_ = 0;
  Vertex end_ = 0;
  Vertex unreached_ = 0;
  Weight passed_ = 0;
};

/// At the rim of the heaviest component.
Vertex peripheral_vertex(Tasks& tasks, const WeightedGraph& graph) {
  LevelSearch search(tasks, graph);
  Vertex result = 0;
  Weight heaviest = 0;
  for (Vertex v = search.first_unreached(); v != no_vertex; v = search.first_unreached()) {
    const Weight before = search.passed();
    for (search.start_from(v); !search.level().empty(); search.advance()) v = search.least_in_level();
    if (search.passed() - before <= heaviest) continue;
    heaviest = search.passed() - before;
    result = v;
  }
  return result;
}

Separator cut_by_search(Tasks& tasks, const WeightedGraph& graph, Weight total, Vertex start) {
  LevelSearch search(tasks, graph);
  search.start_from(start);
  while (search.passed() + search.level_weight() <= total / 2) {
    search.advance();
    if (search.level().empty()) search.start_from(search.first_unreached());
  }
  Separator separator = search.separator(total);
  refine(tasks, graph, separator, 1);
  return separator;
}

/// Of so many fronts that eliminate `pivots` rows, and update `halo` more.
void add_fronts(factor::FactorEstimate& estimate, double count, double pivots, double halo) {
  const double rows = pivots + halo;
  estimate.entries += count * pivots * (rows + halo + 1) / 2;
  estimate.multiplications += count * (rows * rows * rows - halo * halo * halo) / 6;
}

/// Follows one path down the tree, and lets each part on it stand for all of its depth (Knuth, 1975).
factor::FactorEstimate follow_one_path(Tasks& tasks, const WeightedGraph& whole, std::int64_t rows) {
  Weight total = std::reduce(whole.weights.data(), whole.weights.data() + whole.size);
  const auto dense = static_cast<double>(rows - total);
  factor::FactorEstimate estimate;
  add_fronts(estimate, 1, dense, 0);

  WeightedGraph part = whole;
  Buffer<Vertex> labels(part.size);  // of its vertices in the whole graph
  tasks.for_vertices(part.size, [&](Vertex v) { labels[v] = v; });
  const Buffer<bool> is_inside(part.size);
  std::vector<Vertex> halo;
  double halo_weight = 0;
  double count = 1;
  for (int depth = 0; part.size > smallest_part; ++depth) {
    const Separator separator = cut_by_search(tasks, part, total, peripheral_vertex(tasks, part));
    const SideWeights& weights = separator.weights;
    if (weights[between] == total) break;
    add_fronts(estimate, count, multilevel_gain * weights[between], multilevel_gain * halo_weight + dense);

    // The sides take turns, since one is always the rounder, unless that would lead into a sliver.
    const int turn = depth % 2;
    const int side = 2.0 * weights[turn] >= weights[1 - turn] ? turn : 1 - turn;
    total = weights[side];
    count *= static_cast<double>(weights[0] + weights[1]) / total;
    for (const Vertex v : separator.vertices) halo.push_back(labels[v]);
    const Selection kept = select(tasks, part.size, [&](Vertex v) { return separator.sides[v] == side; });
    tasks.for_vertices(part.size, [&](Vertex v) { is_inside[labels[v]] = separator.sides[v] == side; });
    labels = gathered(tasks, labels, kept);
    part = restricted(tasks, {{part, {}}}, kept, 1)[0].graph;
    std::erase_if(halo, [&](Vertex v) {
      return std::ranges::none_of(whole.neighbours(v), [&](Vertex u) { return is_inside[u]; });
    });
    halo_weight = 0;
    for (const Vertex v : halo) halo_weight += whole.weights[v];
  }
  add_fronts(estimate, count, total, last_halo_share * halo_weight + dense);
  return estimate;
}

}  // namespace

factor::FactorEstimate estimate_factors(const CsrPattern32& pattern) {
  factor::FactorEstimate estimate;
  const WeightedGraph whole = downloaded(coarsening::compress(pattern).graph);
  Tasks::run(pattern.executor().is_gpu() ? Executor::cpu() : pattern.executor(),
             [&](Tasks& tasks) { estimate = follow_one_path(tasks, whole, pattern.rows); });
  return estimate;
}

}  // namespace krylith::detail::dissection

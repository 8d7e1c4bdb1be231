#include "ordering/dissection/dissection.hpp"

#include <cmath>
#include <memory>
#include <utility>

#include "ordering/dissection/compression.hpp"
#include "ordering/dissection/minimum_fill.hpp"
#include "ordering/dissection/separator.hpp"

namespace krylith::detail::dissection {
namespace {

/// Both sides of a smaller part stay with the thread that cut it.
constexpr int smallest_shared_part = 3000;

/// The parts above this share of the graph are the few whose separators cause most of a factorisation's operations.
/// They keep nearly every level of their hierarchy, and the others every third.
constexpr double major_share = 0.05;
constexpr double major_level_ratio = 1.4;
constexpr double minor_level_ratio = 4.5;

/// Below this weight of a separator, a minimum cut takes longer than what it saves of the factorisation.
constexpr int lightest_cut_for_cpu = 500;
constexpr int lightest_cut_for_gpu = 8000;

/// A subgraph that is to be cut in two.
struct Part {
  Hierarchy hierarchy;
  Buffer<Vertex> labels;  ///< what its vertices are in the whole graph
  Separator separator = {};
};

class Dissection {
 public:
  Dissection(Tasks& tasks, const CsrPattern32& pattern, Weight lightest_cut)
      : tasks_(tasks), whole_(tasks, pattern), lightest_cut_(lightest_cut) {}

  void start(factor::Permutation& order) {
    std::ranges::copy_backward(whole_.dense_rows(), order.end());
    const Vertex size = whole_.graph().size;
    const Buffer<Vertex> labels(size);
    tasks_.for_vertices(size, [&](Vertex v) { labels[v] = v; });
    if (size <= largest_leaf) return order_leaf(std::span(labels.data(), size), order.data());
    dissect({coarsen(tasks_, whole_.graph()), labels}, order.data());
  }

 private:
  bool is_major(Vertex size) const { return size > major_share * whole_.graph().size; }

  Effort effort_for(Vertex size) const {
    const auto candidates = static_cast<int>(std::clamp(0.06 * std::sqrt(size), 2.0, 16.0));
    return is_major(size) ? Effort{candidates, 0.65, 2.5} : Effort{candidates, 0.5, 1.5};
  }

  /// Writes the part's rows from `place` on.
  void dissect(Part uncut, std::int32_t* place) {
    const auto part = std::make_shared<Part>(std::move(uncut));
    const Vertex size = part->hierarchy[0].graph.size;
    part->separator = bisect(tasks_, part->hierarchy, effort_for(size));

    if (is_major(size) && part->separator.weights[between] >= lightest_cut_) {
      cut_band(tasks_, part->hierarchy[0].graph, part->separator);
    }

    const SideWeights& weights = part->separator.weights;
    std::int32_t* next = place + weights[0] + weights[1];
    std::ranges::sort(part->separator.vertices);
    for (const Vertex v : part->separator.vertices) next = whole_.list_rows(part->labels[v], next);

    for (const Side side : {Side{0}, Side{1}}) {
      std::int32_t* const start = side == 0 ? place : place + weights[0];
      if (size < smallest_shared_part) {
        order_side(part, side, start);
      } else {
        tasks_.spawn(weights[side],
                     [this, own = part, side, start]() mutable { order_side(std::move(own), side, start); });
      }
    }
  }

  void order_side(std::shared_ptr<const Part> parent, Side side, std::int32_t* place) {
    tasks_.checkpoint();
    const Side* const sides = parent->separator.sides.data();
    Selection chosen = select(tasks_, parent->hierarchy[0].graph.size, [=](Vertex v) { return sides[v] == side; });
    const Vertex size = chosen.size;
    const Buffer<Vertex> labels = gathered(tasks_, parent->labels, chosen);
    if (size <= largest_leaf) return order_leaf(std::span(labels.data(), size), place);

    const double level_ratio = is_major(size) ? major_level_ratio : minor_level_ratio;
    Part part{restricted(tasks_, parent->hierarchy, chosen, level_ratio), labels};
    chosen = {};
    parent.reset();
    dissect(std::move(part), place);
  }

  void order_leaf(std::span<Vertex> leaf, std::int32_t* place) const {
    order_by_minimum_fill(whole_.graph(), leaf);
    for (const Vertex v : leaf) place = whole_.list_rows(v, place);
  }

  Tasks& tasks_;
  CompressedGraph whole_;
  Weight lightest_cut_;
};

}  // namespace

factor::Permutation nested_dissection(const CsrPattern32& pattern, const Executor& factoriser) {
  factor::Permutation order(pattern.rows);
  std::unique_ptr<Dissection> dissection;  // outlives the first task
  Tasks::run(pattern.executor(), [&](Tasks& tasks) {
    dissection =
        std::make_unique<Dissection>(tasks, pattern, factoriser.is_gpu() ? lightest_cut_for_gpu : lightest_cut_for_cpu);
    dissection->start(order);
  });
  return order;
}

}  // namespace krylith::detail::dissection

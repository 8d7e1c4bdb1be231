#include "ordering/dissection/dissection.hpp"

#include <cmath>
#include <memory>
#include <utility>

#include "formats/conversion/canonical.hpp"
#include "krylith/error.hpp"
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

/// The matrix's rows that the vertices of its compressed graph stand for.
struct RowsOfVertices {
  SortedRows pattern;
  Buffer<std::int32_t> leaders;
  Buffer<std::int32_t> first_rows;

  /// Writes the `count` rows of v from `place` on, and returns their end.
  std::int32_t* list(Vertex v, Weight count, std::int32_t* place) const {
    std::int32_t* const end = place + count;
    const std::int32_t leader = first_rows[v];
    *place++ = leader;
    if (place == end) return end;
    for (const std::int32_t* j = pattern.columns + pattern.lower_bound(leader, leader + 1); place < end; ++j) {
      if (leaders[*j] == leader) *place++ = *j;
    }
    return end;
  }

  /// The dense rows, which belong to none.
  void list_others(std::int32_t* end) const {
    for (auto i = static_cast<std::int32_t>(pattern.rows); i-- > 0;) {
      if (leaders[i] == no_vertex) *--end = i;
    }
  }
};

class Dissection {
 public:
  Dissection(Tasks& tasks, const RowsOfVertices& rows, WeightedGraph whole, Weight lightest_cut)
      : tasks_(tasks), rows_(rows), whole_(std::move(whole)), lightest_cut_(lightest_cut) {}

  void start(Hierarchy hierarchy, std::int32_t* order) {
    const Buffer<Vertex> labels(whole_.size);
    tasks_.for_vertices(whole_.size, [&](Vertex v) { labels[v] = v; });
    if (whole_.size <= largest_leaf) return order_leaf(std::span(labels.data(), whole_.size), order);
    dissect({std::move(hierarchy), labels}, order);
  }

 private:
  bool is_major(Vertex size) const { return size > major_share * whole_.size; }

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
    for (const Vertex v : part->separator.vertices) next = list_rows(part->labels[v], next);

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
    order_by_minimum_fill(whole_, leaf);
    for (const Vertex v : leaf) place = list_rows(v, place);
  }

  std::int32_t* list_rows(Vertex v, std::int32_t* place) const { return rows_.list(v, whole_.weights[v], place); }

  Tasks& tasks_;
  const RowsOfVertices& rows_;
  WeightedGraph whole_;
  Weight lightest_cut_;
};

struct Coarsened {
  RowsOfVertices rows;
  Hierarchy hierarchy;
};

Coarsened compress_and_coarsen(const CsrPattern32& pattern, const CsrPattern32& on_host) {
  try {
    coarsening::Compression compression = coarsening::compress(pattern);
    RowsOfVertices rows{rows_of(on_host), Buffer<std::int32_t>(compression.leaders),
                        Buffer<std::int32_t>(compression.first_rows)};
    if (compression.graph.size() <= largest_leaf) return {std::move(rows), {{downloaded(compression.graph), {}}}};
    return {std::move(rows), coarsen(std::move(compression.graph))};
  } catch (const OutOfMemory&) {
    if (!pattern.executor().is_gpu()) throw;
    return compress_and_coarsen(on_host, on_host);  // the factors may still fit the host
  }
}

}  // namespace

factor::Permutation nested_dissection(const CsrPattern32& pattern, const CsrPattern32& on_host) {
  auto [rows, hierarchy] = compress_and_coarsen(pattern, on_host);
  const Weight lightest_cut = pattern.executor().is_gpu() ? lightest_cut_for_gpu : lightest_cut_for_cpu;

  factor::Permutation order(pattern.rows);
  rows.list_others(order.data() + order.size());
  std::optional<Dissection> dissection;  // outlives the first task
  Tasks::run(on_host.executor(), [&](Tasks& tasks) {
    dissection.emplace(tasks, rows, hierarchy[0].graph, lightest_cut);
    dissection->start(std::move(hierarchy), order.data());
  });
  return order;
}

}  // namespace krylith::detail::dissection

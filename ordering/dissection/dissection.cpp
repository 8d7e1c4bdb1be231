#include "ordering/dissection/dissection.hpp"

#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "ordering/dissection/compression.hpp"
#include "ordering/dissection/minimum_fill.hpp"
#include "ordering/dissection/separator.hpp"

namespace krylith::detail::dissection {
namespace {

/// A smaller part stays with the thread that found it.
constexpr int smallest_task = 1500;

constexpr double least_effort = 2;
constexpr double most_effort = 24;
constexpr double effort_scale = 0.1;
constexpr double recoarsen_ratio = 1e9;
constexpr int recoarsen_size = 2000;

/// A subgraph that is to be cut in two.
struct Part {
  Hierarchy hierarchy;
  Buffer<Vertex> labels;  ///< what its vertices are in the whole graph
  Vertex coarsened_size;
  Separator separator = {};
};

class Dissection {
 public:
  Dissection(Tasks& tasks, const CsrPattern32& pattern) : tasks_(tasks), whole_(compress(tasks, pattern)) {}

  void start(factor::Permutation& order) {
    std::ranges::copy_backward(whole_.dense_rows, order.end());
    const Vertex size = whole_.graph.size;
    const Buffer<Vertex> labels(size);
    std::iota(labels.data(), labels.data() + size, 0);
    if (size <= largest_leaf) return order_leaf(std::span(labels.data(), size), order.data());
    dissect({coarsen(tasks_, whole_.graph), labels, size}, order.data());
  }

 private:
  /// Writes the part's rows from `place` on.
  void dissect(Part uncut, std::int32_t* place) {
    const auto part = std::make_shared<Part>(std::move(uncut));
    const double effort = effort_scale * std::sqrt(part->hierarchy[0].graph.size);
    part->separator = bisect(tasks_, part->hierarchy, static_cast<int>(std::clamp(effort, least_effort, most_effort)));

    const SideWeights& weights = part->separator.weights;
    std::int32_t* next = place + weights[0] + weights[1];
    std::ranges::sort(part->separator.vertices);
    for (const Vertex v : part->separator.vertices) next = whole_.list_rows(part->labels[v], next);

    for (const Side side : {Side{0}, Side{1}}) {
      std::int32_t* const start = side == 0 ? place : place + weights[0];
      if (part->hierarchy[0].graph.size < 2 * smallest_task) {
        order_side(part, side, start);
      } else {
        tasks_.spawn(weights[side],
                     [this, own = part, side, start]() mutable { order_side(std::move(own), side, start); });
      }
    }
  }

  void order_side(std::shared_ptr<const Part> parent, Side side, std::int32_t* place) {
    const Vertex parent_size = parent->hierarchy[0].graph.size;
    const Buffer<Vertex> members(parent_size + std::int64_t{1});
    Vertex size = 0;
    for (Vertex v = 0; v < parent_size; ++v) {
      members[size] = v;
      size += parent->separator.sides[v] == side ? 1 : 0;
    }
    const Buffer<Vertex> labels(size);
    for (Vertex k = 0; k < size; ++k) labels[k] = parent->labels[members[k]];
    if (size <= largest_leaf) return order_leaf(std::span(labels.data(), size), place);

    Part part{{}, labels, parent->coarsened_size};
    if (size > recoarsen_size && size * recoarsen_ratio < parent->coarsened_size) {
      part.hierarchy =
          coarsen(tasks_, restricted(tasks_, {parent->hierarchy[0]}, std::span(members.data(), size))[0].graph);
      part.coarsened_size = size;
    } else {
      part.hierarchy = restricted(tasks_, parent->hierarchy, std::span(members.data(), size));
    }
    parent.reset();
    dissect(std::move(part), place);
  }

  void order_leaf(std::span<Vertex> leaf, std::int32_t* place) const {
    order_by_minimum_fill(whole_.graph, leaf);
    for (const Vertex v : leaf) place = whole_.list_rows(v, place);
  }

  Tasks& tasks_;
  CompressedGraph whole_;
};

}  // namespace

factor::Permutation nested_dissection(const CsrPattern32& pattern) {
  factor::Permutation order(pattern.rows);
  std::unique_ptr<Dissection> dissection;  // outlives the first task
  Tasks::run(pattern.executor(), [&](Tasks& tasks) {
    dissection = std::make_unique<Dissection>(tasks, pattern);
    dissection->start(order);
  });
  return order;
}

}  // namespace krylith::detail::dissection

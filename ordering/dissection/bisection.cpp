#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <utility>

#include "core/numbers/hash.hpp"
#include "ordering/dissection/separator.hpp"

namespace krylith::detail::dissection {
namespace {

/// Deals the graph's components out to two sides, the heaviest first. A few crumbs are not worth a step of the
/// recursion.
std::optional<Separator> split_components(const WeightedGraph& graph) {
  struct Component {
    Weight weight;
    std::size_t begin;
    std::size_t end;
  };
  std::vector<Component> components;
  std::vector<Vertex> reached;
  reached.reserve(graph.size);
  Separator separator{Buffer<Side>(graph.size, between), {}, {}};
  const auto reach = [&](Vertex v) {
    if (separator.sides[v] != between) return;
    separator.sides[v] = 0;
    reached.push_back(v);
  };
  for (Vertex root = 0; std::ssize(reached) < graph.size; ++root) {
    Component component{0, reached.size(), reached.size()};
    for (reach(root); component.end < reached.size(); ++component.end) {
      component.weight += graph.weights[reached[component.end]];
      if (std::ssize(reached) < graph.size) std::ranges::for_each(graph.neighbours(reached[component.end]), reach);
    }
    if (component.weight > 0) components.push_back(component);
  }

  std::ranges::sort(components, {}, [](const Component& c) { return std::pair(-c.weight, c.begin); });
  for (const auto& [weight, begin, end] : components) {
    const Side side = separator.weights[0] <= separator.weights[1] ? 0 : 1;
    separator.weights[side] += weight;
    for (std::size_t k = begin; k < end; ++k) separator.sides[reached[k]] = side;
  }
  if (separator.weights[1] <= separator.weights[0] / 16) return std::nullopt;
  return separator;
}

/// From the level after `level` to it.
void project(Tasks& tasks, const Level& level, Separator& separator) {
  const Buffer<Side> sides(level.graph.size);
  const Side* const coarse = separator.sides.data();
  const Vertex* const parents = level.parents.data();
  Side* const fine = sides.data();
  const Vertex size = level.graph.size;
  tasks.for_ranges(size, size, [=](Vertex first, Vertex last) {
    std::transform(parents + first, parents + last, fine + first, [coarse](Vertex parent) { return coarse[parent]; });
  });
  separator.vertices.clear();
  for (Side* next = fine; (next = static_cast<Side*>(std::memchr(next, between, fine + size - next))) != nullptr;) {
    separator.vertices.push_back(static_cast<Vertex>(next++ - fine));
  }
  separator.sides = sides;
}

/// Drops the worst, and those that have met another.
void keep_best(std::vector<Separator>& candidates, std::size_t count) {
  const auto cost = [](const Separator& separator) { return cost_of(separator.weights); };
  std::ranges::sort(candidates, {}, cost);
  candidates.resize(
      std::min<std::size_t>(count, std::ranges::unique(candidates, {}, cost).begin() - candidates.begin()));
}

}  // namespace

// A coarse separator's weight says little of what it will become, so several are refined side by side, and fewer on
// each finer level.
Separator bisect(Tasks& tasks, const Hierarchy& hierarchy, const Effort& effort) {
  const WeightedGraph& coarsest = hierarchy.back().graph;
  std::vector<Separator> candidates;
  const auto for_each_candidate = [&](const auto& body) {
    const int count = static_cast<int>(candidates.size());
    if (count > 1 && hierarchy[0].graph.size > 4096) return tasks.for_each(count, body);
    for (int k = 0; k < count; ++k) body(k);
  };

  if (auto components = split_components(coarsest)) {
    candidates.push_back(*std::move(components));
  } else {
    candidates.resize(effort.candidates);
    for_each_candidate([&](int k) {
      candidates[k] = grow_separator(tasks, coarsest, static_cast<Vertex>(mix(k) % coarsest.size));
      refine(tasks, coarsest, candidates[k], effort.patience);
    });
  }

  double survivors = effort.candidates;
  for (auto level = hierarchy.rbegin() + 1; level != hierarchy.rend(); ++level) {
    survivors *= effort.survival;
    keep_best(candidates, std::max<std::size_t>(1, std::lround(survivors)));
    for_each_candidate([&](int k) {
      project(tasks, *level, candidates[k]);
      refine(tasks, level->graph, candidates[k], effort.patience);
    });
  }
  keep_best(candidates, 1);
  return std::move(candidates[0]);
}

}  // namespace krylith::detail::dissection

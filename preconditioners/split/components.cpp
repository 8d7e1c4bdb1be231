#include "preconditioners/split/components.hpp"

#include "algebra/forest.hpp"
#include "preconditioners/split/rows.hpp"

namespace krylith::detail::structure {
namespace {

/// A vertex's root, and its factor over the root's.
struct Label {
  std::int32_t root;
  double factor;
};

/// Each rank's trees take the lowest root that they hear of, until none changes.
Components across_ranks(const Forest& forest, const Ghosts& ghosts) {
  std::vector<std::int32_t> roots = forest.roots().to_vector();
  std::vector<double> factors = forest.factors().to_vector();
  const auto own = static_cast<std::int32_t>(ghosts.owners().count());
  std::vector<Label> of_tree(roots.size());
  for (const std::int32_t root : roots) of_tree[root] = {static_cast<std::int32_t>(ghosts.global_number(root)), 1};

  const auto label_of = [&](std::int32_t v) {
    return Label{of_tree[roots[v]].root, of_tree[roots[v]].factor * factors[v]};
  };
  for (bool has_changed = true; ghosts.any(has_changed);) {
    has_changed = false;
    const auto offer = [&](std::int32_t v, Label label) {
      if (label.root >= of_tree[roots[v]].root) return;
      of_tree[roots[v]] = {label.root, label.factor / factors[v]};
      has_changed = true;
    };
    std::vector<Label> of_ghosts = ghosts.routes().fetch(label_of);
    for (std::int32_t v = own; const Label label : of_ghosts) offer(v++, label);
    for (std::int32_t v = own; Label& label : of_ghosts) label = label_of(v++);
    const std::vector<Label> elsewhere = ghosts.routes().send_back(of_ghosts.data());
    for (std::size_t k = 0; k < elsewhere.size(); ++k) offer(ghosts.routes().wanted()[k], elsewhere[k]);
  }
  for (std::int32_t v = 0; v < std::ssize(roots); ++v) {
    const Label label = label_of(v);
    roots[v] = label.root;
    factors[v] = label.factor;
  }
  const Executor& exec = forest.roots().executor();
  return {Indices::from_vector(exec, std::move(roots)), Array<double>::from_vector(exec, std::move(factors))};
}

}  // namespace

Components find_components(const CsrPattern32& graph, const Ghosts& ghosts, const std::vector<Array<double>>& ratios) {
  CsrPattern32 square = graph;
  if (ghosts.size() > 0) {
    square.rows = graph.cols;
    square.offsets = joined(graph.offsets, std::vector(ghosts.size(), static_cast<std::int32_t>(graph.nnz())));
  }
  Forest forest(graph.executor(), square.rows);
  for (const Array<double>& each : ratios) forest.join(square, each);
  return ghosts.is_split() ? across_ranks(forest, ghosts) : Components{forest.roots(), forest.factors()};
}

}  // namespace krylith::detail::structure

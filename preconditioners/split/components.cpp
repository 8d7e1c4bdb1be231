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

/// Joins the trees that each rank has found. A tree's root hooks on to the lowest that is next to it, and then all jump
/// to their roots' roots, so a chain that crosses between ranks at every step takes only a logarithm of rounds.
class ForestOverRanks {
 public:
  ForestOverRanks(const Forest& forest, const Ghosts& ghosts)
      : ghosts_(ghosts),
        trees_(forest.roots().to_vector()),
        factors_(forest.factors().to_vector()),
        labels_(trees_.size()) {
    // A tree's first vertex is its lowest, and so the rank's own unless it is a lone ghost.
    for (std::int32_t v = 0; v < std::ssize(trees_); ++v) {
      if (trees_[v] != v) continue;
      labels_[v] = {static_cast<std::int32_t>(ghosts.global_number(v)), 1};
      firsts_.push_back(v);
    }
    do {
      while (jump()) {
      }
    } while (hook());
  }

  Components components(const Executor& exec) const {
    std::vector<std::int32_t> roots(trees_.size());
    std::vector<double> factors(trees_.size());
    for (std::int32_t v = 0; v < std::ssize(trees_); ++v) {
      roots[v] = label_of(v).root;
      factors[v] = label_of(v).factor;
    }
    return {Indices::from_vector(exec, std::move(roots)), Array<double>::from_vector(exec, std::move(factors))};
  }

 private:
  Label label_of(std::int32_t v) const { return {labels_[trees_[v]].root, labels_[trees_[v]].factor * factors_[v]}; }

  /// Where a ghost and its owner disagree, the higher root is offered the lower. Returns whether any did.
  bool hook() {
    struct Offer {
      std::int32_t to;
      Label label;
    };
    std::vector<Offer> offers;
    std::vector<int> owners;
    for (auto v = static_cast<std::int32_t>(ghosts_.owners().count());
         Label lower : ghosts_.routes().fetch([&](std::int32_t own) { return label_of(own); })) {
      Label higher = label_of(v++);
      if (higher.root == lower.root) continue;
      if (higher.root < lower.root) std::swap(higher, lower);
      offers.push_back({higher.root, {lower.root, lower.factor / higher.factor}});
      owners.push_back(ghosts_.owners().owner_of(higher.root));
    }
    for (const auto [to, label] :
         Routes::towards(ghosts_.ranks(), owners).fetch([&](std::int32_t k) { return offers[k]; })) {
      Label& own = labels_[to - ghosts_.first()];
      if (label.root < own.root) own = label;
    }
    return ghosts_.any(!offers.empty());
  }

  /// Returns whether any tree has found a new root.
  bool jump() {
    std::vector<std::int64_t> roots;
    roots.reserve(firsts_.size());
    for (const std::int32_t v : firsts_) roots.push_back(labels_[v].root);
    sort_without_repeats(roots);
    const std::vector<Label> above =
        Routes(ghosts_.owners(), roots).fetch([&](std::int32_t own) { return label_of(own); });
    const PlaceFinder place_of(roots);
    bool has_moved = false;
    for (const std::int32_t v : firsts_) {
      const Label next = above[place_of(roots, labels_[v].root)];
      has_moved |= next.root != labels_[v].root;
      labels_[v] = {next.root, next.factor * labels_[v].factor};
    }
    return ghosts_.any(has_moved);
  }

  const Ghosts& ghosts_;
  std::vector<std::int32_t> trees_;  ///< of each vertex here, named by its first
  std::vector<double> factors_;      ///< over that one's
  std::vector<std::int32_t> firsts_;
  std::vector<Label> labels_;  ///< of those
};

}  // namespace

Components find_components(const CsrPattern32& graph, const Ghosts& ghosts, const std::vector<Array<double>>& ratios) {
  CsrPattern32 square = graph;
  if (ghosts.size() > 0) {
    square.rows = graph.cols;
    square.offsets = joined(graph.offsets, std::vector(ghosts.size(), static_cast<std::int32_t>(graph.nnz())));
  }
  Forest forest(graph.executor(), square.rows);
  for (const Array<double>& each : ratios) forest.join(square, each);
  return ghosts.is_split() ? ForestOverRanks(forest, ghosts).components(graph.executor())
                           : Components{forest.roots(), forest.factors()};
}

}  // namespace krylith::detail::structure

#pragma once

#include "direct/analysis/assembly_tree.hpp"
#include "direct/numeric/front.hpp"

namespace krylith::detail::multifrontal {

/// Fronts that one CPU thread eliminates in postorder. All but the root keep their contributions on its own stacks.
struct Subtree {
  std::int32_t first;
  std::int32_t root;

  // The two stacks grow away from one point, and take the levels in turns. So no contribution has to be moved.
  std::int64_t downwards = 0;
  std::int64_t upwards = 0;
};

/// Where each front is stored, and when it is eliminated. Sizes count the entries of one side.
struct Schedule {
  /// Only a CPU gets subtrees.
  Schedule(const AssemblyTree& tree, const Executor& exec);

  std::span<const std::int32_t> batch(std::int32_t index) const {
    return {batches.columns.data() + batches.begin(index), batches.columns.data() + batches.end(index)};
  }

  std::vector<Front> fronts;
  std::vector<Subtree> subtrees;

  /// The other fronts, after the subtrees. Those of one batch are independent, and have falling numbers of pivots.
  GrowingPattern batches;

  std::int64_t panel_entries = 0;
  std::int64_t contribution_entries = 0;  ///< outside the subtrees, at their peak
  double multiplications = 0;
};

}  // namespace krylith::detail::multifrontal

#pragma once

#include "direct/analysis/supernodes.hpp"

// The symbolic factorisation. It works on the host, on a symmetric pattern.

namespace krylith::detail::multifrontal {

struct EliminationOrder {
  Permutation vertices;

  /// Whether each position must share a block of pivots with the one before it. Empty if none must.
  std::vector<bool> is_paired = {};
};

/// The fronts, in postorder. Each eliminates a range of positions, and updates some later ones.
struct AssemblyTree {
  Permutation order;
  std::vector<std::int32_t> starts;   ///< of each front's range, and then the end of the last
  std::vector<std::int32_t> parents;  ///< -1 for a root
  GrowingPattern updated;             ///< for each front, in rising order
  Cost cost;
};

/// The fronts are sized for a GPU if `for_gpu`. The order changes only in ways that keep the fill.
AssemblyTree assembly_tree(const CsrPattern32& graph, const EliminationOrder& order, bool for_gpu,
                           const CostCheck& check);

}  // namespace krylith::detail::multifrontal

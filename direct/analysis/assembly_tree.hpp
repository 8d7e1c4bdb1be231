#pragma once

#include <functional>
#include <span>

#include "algebra/host_rows.hpp"

// The symbolic factorisation. It works on the host, on a symmetric pattern.

namespace krylith::detail::multifrontal {

using factor::Permutation;

struct EliminationOrder {
  Permutation vertices;

  /// Whether each position must share a block of pivots with the one before it. Empty if none must.
  std::vector<bool> is_paired = {};
};

/// Of one triangular factor, without the zeros that merged fronts store.
struct Cost {
  double entries = 0;
  double multiplications = 0;
};

/// The fronts, in postorder. Each eliminates a range of positions, and updates some later ones.
struct AssemblyTree {
  Permutation order;
  std::vector<std::int32_t> starts;   ///< of each front's range, and then the end of the last
  std::vector<std::int32_t> parents;  ///< -1 for a root
  GrowingPattern updated;             ///< for each front, in rising order
  Cost cost;
};

/// `check` is called now and then with the cost so far, on any thread, and may throw to end the work. The fronts are
/// sized for a GPU if `for_gpu`. The order changes only in ways that keep the fill.
AssemblyTree assembly_tree(const CsrPattern32& graph, const EliminationOrder& order, bool for_gpu,
                           const std::function<void(const Cost&)>& check);

/// Columns of the factor that lie side by side and have nearly the same rows.
struct Supernode {
  std::int32_t first;
  std::int32_t width;
  std::int32_t parent;             ///< -1 for a root
  std::vector<std::int32_t> rows;  ///< beyond its own, in no order
};

/// Every parent comes after its children.
std::vector<Supernode> find_supernodes(const CsrPattern32& graph, const Permutation& order, Cost& cost,
                                       const std::function<void(const Cost&)>& check);

}  // namespace krylith::detail::multifrontal

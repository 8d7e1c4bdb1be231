#pragma once

#include <functional>
#include <span>

#include "algebra/host_rows.hpp"

namespace krylith::detail::multifrontal {

using factor::Permutation;

/// Of one triangular factor, without the zeros that merged fronts store.
struct Cost {
  double entries = 0;
  double multiplications = 0;
};

/// Is called now and then with the cost so far, on any thread, and may throw to end the work.
using CostCheck = std::function<void(const Cost&)>;

/// Columns of the factor that lie side by side and have nearly the same rows.
struct Supernode {
  std::int32_t first;
  std::int32_t width;
  std::int32_t parent;                 ///< -1 for a root
  std::span<const std::int32_t> rows;  ///< beyond its own, in no order
};

struct Supernodes {
  std::vector<Supernode> nodes;                 ///< every parent after its children
  std::vector<std::vector<std::int32_t>> rows;  ///< what they view
  Cost cost;
};

Supernodes find_supernodes(const CsrPattern32& graph, const Permutation& order, const CostCheck& check);

}  // namespace krylith::detail::multifrontal

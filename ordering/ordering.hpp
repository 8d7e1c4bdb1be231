#pragma once

#include "algebra/host_rows.hpp"
#include "krylith/ordering.hpp"

namespace krylith::detail::factor {

/// A symmetric pattern with a whole diagonal. The values don't matter.
using Graph = HostRows<double>;

/// `ordering` is rcm or amd.
Permutation order(const Graph& graph, Ordering ordering);

/// What complete factors come to if no pivots are exchanged.
struct Cost {
  double entries = 0;
  double multiplications = 0;
};

/// It stops counting once the entries are past `most_entries`.
Cost cost_of_elimination(const Graph& graph, double most_entries);

}  // namespace krylith::detail::factor

#pragma once

#include "algebra/host_rows.hpp"
#include "krylith/ordering.hpp"

namespace krylith::detail::factor {

/// A symmetric pattern with a whole diagonal. The values don't matter.
using Graph = HostRows<double>;

/// `ordering` is rcm or amd.
Permutation order(const Graph& graph, Ordering ordering);

}  // namespace krylith::detail::factor

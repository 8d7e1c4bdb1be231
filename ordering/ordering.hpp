#pragma once

#include "algebra/host_rows.hpp"
#include "krylith/ordering.hpp"

namespace krylith::detail::factor {

/// `graph` is a symmetric pattern with sorted rows and no repeats, whose diagonal may or may not be stored. `on_host`
/// is the same on a CPU executor, whose threads do the work. `automatic` is the best for complete factors on `graph`'s
/// executor.
Permutation order(const CsrPattern32& graph, const CsrPattern32& on_host, Ordering ordering);

/// A symmetric pattern with a whole diagonal. The values don't matter.
using Graph = HostRows<double>;

/// The same on one thread.
Permutation order(const Graph& graph, Ordering ordering);

}  // namespace krylith::detail::factor

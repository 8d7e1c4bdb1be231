#pragma once

#include "algebra/host_rows.hpp"
#include "krylith/ordering.hpp"

namespace krylith::detail::factor {

/// `graph` is a symmetric pattern with sorted rows and no repeats, whose diagonal may or may not be stored. `on_host`
/// is the same on a CPU executor, whose threads do all that a GPU doesn't. `automatic` is the best for complete factors
/// on `graph`'s executor.
Permutation order(const CsrPattern32& graph, const CsrPattern32& on_host, Ordering ordering);

/// Of a Cholesky or LDL^T factorisation. An LU factorisation has twice as many of both.
struct FactorEstimate {
  double entries = 0;          ///< of L, with its diagonal
  double multiplications = 0;  ///< half the sum of the squares of L's column counts
};

/// Under nested dissection, usually within a factor of 3. It takes a tenth of the time of that on one thread, but
/// gains little from more threads. `graph` is as for `order`.
FactorEstimate estimate(const CsrPattern32& graph);

/// A symmetric pattern with a whole diagonal. The values don't matter.
using Graph = HostRows<double>;

/// The same on one thread.
Permutation order(const Graph& graph, Ordering ordering);

}  // namespace krylith::detail::factor

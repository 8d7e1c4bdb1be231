#pragma once

#include "distributed/schwarz/overlap.hpp"
#include "formats/host_csr.hpp"

namespace krylith::detail::distributed {

/// How much each row of a subdomain counts. The squares of a row's weights on all ranks add up to 1.
///
/// They fade across the overlap as heat would, with A's entries as conductances. Rows that are tightly coupled thus get
/// equal weights; fading by distance alone can cost five times the iterations where coefficients jump.
std::vector<double> subdomain_weights(const Overlap& overlap, const HostCsr& own_rows, const HostCsr& subdomain,
                                      const Executor& exec);

}  // namespace krylith::detail::distributed

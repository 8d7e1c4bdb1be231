#pragma once

#include "ordering/ordering.hpp"

namespace krylith::detail::dissection {

/// Nested dissection (George, 1973) of a symmetric pattern with sorted rows. Its executor coarsens it, and the threads
/// of its copy `on_host` cut it. Each part is numbered contiguously, before its separator. The result doesn't depend on
/// the number of threads. A GPU makes a factorisation's operations cheaper, and so less time is spent on saving them.
factor::Permutation nested_dissection(const CsrPattern32& pattern, const CsrPattern32& on_host);

/// What `factor::estimate` returns. It cuts by breadth-first searches, and only one part of each depth.
factor::FactorEstimate estimate_factors(const CsrPattern32& pattern);

}  // namespace krylith::detail::dissection

#pragma once

#include "krylith/factor_options.hpp"
#include "krylith/operator.hpp"

// Both are computed on the host, and applied on A's executor. A pivot that vanishes is replaced, with a warning.

namespace krylith {

/// Incomplete LU on A's own pattern, which the diagonal joins.
template <Scalar T>
Operator<T> ilu0(const Operator<T>& A, const FactorOptions& options = {});

/// Incomplete LU that keeps the largest entries wherever they arise, and pivots.
template <Scalar T>
Operator<T> ilut(const Operator<T>& A, const FactorOptions& options = {});

}  // namespace krylith

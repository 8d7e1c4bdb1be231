#pragma once

#include "krylith/operator.hpp"

namespace krylith::detail {

/// M as all of A's ranks agree to see it, so that they take the same steps and report the same. M itself if A isn't
/// split.
template <Scalar T>
Operator<T> agreed_preconditioner(const Operator<T>& A, const Operator<T>& M);

}  // namespace krylith::detail

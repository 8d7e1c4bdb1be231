#pragma once

#include "krylith/operator.hpp"

namespace krylith {

/// Divides each row by A's diagonal entry. A row whose diagonal is zero goes unscaled, and a solve's Result warns of
/// it.
template <Scalar T>
Operator<T> jacobi(const Operator<T>& A);

}  // namespace krylith

#pragma once

#include "krylith/operator.hpp"

namespace krylith::detail {

/// The caller's preconditioner. If that is a diagonal CSR matrix, as Jacobi is often written, then in a form that a
/// method folds into its own passes. It shares M's values.
template <Scalar T>
Operator<T> folded_if_diagonal(const Operator<T>& M);

}  // namespace krylith::detail

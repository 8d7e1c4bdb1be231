#pragma once

#include "krylith/solve_options.hpp"

namespace krylith::detail {

/// `block`, whose fields' preconditioners take the groups of these options, such as `amg`.
template <Scalar T>
Operator<T> field_split(const Operator<T>& A, const SolveOptions& options);

}  // namespace krylith::detail

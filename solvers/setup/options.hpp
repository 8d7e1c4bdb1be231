#pragma once

#include <optional>

#include "krylith/operator.hpp"
#include "krylith/solve_options.hpp"
#include "solvers/methods/method.hpp"
#include "solvers/setup/preconditioners.hpp"

namespace krylith::detail {

/// The caller's options as they apply, for a class that is its own `method`, or null if it isn't.
/// Throws an InvalidArgument for the first that no solver could follow with these operators.
template <Scalar T>
SolveOptions settled_options(const MethodInfo* method, const Operator<T>& A, const std::optional<Operator<T>>& M,
                             SolveOptions options);

/// Throws unless all ranks have the same, apart from the time limit.
void require_same_options(const SolveOptions& options, const RowDistribution& distribution);

/// Null if the options leave it to Krylith.
inline const MethodInfo* method_in(const SolveOptions& options) { return method_named(options.solver); }
inline const PreconditionerInfo* preconditioner_in(const SolveOptions& options) {
  return preconditioner_named(options.preconditioner);
}

inline bool is_least_squares(const MethodInfo* method, Shape shape) {
  return (method != nullptr && method->is_least_squares) || shape.rows != shape.cols;
}

/// Whether it takes any shape of A. Such a method has a preconditioner of its own kind.
inline bool takes_any_shape(const MethodInfo* method) {
  return method == methods::direct || (method != nullptr && method->is_least_squares);
}

/// If not, the solver answers for the error of x, and aims at `error_aim`.
inline bool names_tolerance(const SolveOptions& options) { return options.rtol || options.atol > 0; }
inline double error_aim(bool in_float) { return in_float ? 5e-3 : 1e-5; }

}  // namespace krylith::detail

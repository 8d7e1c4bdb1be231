#pragma once

#include <optional>
#include <string_view>

#include "krylith/operator.hpp"
#include "krylith/solve_options.hpp"
#include "solvers/methods/method.hpp"

namespace krylith::detail {

/// The caller's options as they apply, for a class that is its own `method`, or "auto" if it isn't.
/// Throws an InvalidArgument for the first that no solver could follow with these operators.
template <Scalar T>
SolveOptions settled_options(std::string_view method, const Operator<T>& A, const std::optional<Operator<T>>& M,
                             SolveOptions options);

inline bool is_least_squares(const SolveOptions& options, Shape shape) {
  return options.solver == "lsmr" || shape.rows != shape.cols;
}

/// Of the method with this name. See Method.
bool needs_hermitian(std::string_view method);

/// If not, the solver answers for the error of x, and aims at `error_aim`.
inline bool names_tolerance(const SolveOptions& options) { return options.rtol || options.atol > 0; }
inline double error_aim(bool in_float) { return in_float ? 5e-3 : 1e-5; }

}  // namespace krylith::detail

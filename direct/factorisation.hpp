#pragma once

#include <cmath>
#include <limits>

#include "core/numbers/number.hpp"
#include "krylith/factor_options.hpp"
#include "krylith/factor_summary.hpp"
#include "krylith/operator.hpp"

namespace krylith::detail::factor {

/// The regularisation of A^H A, relative to A. With less, rounding errors in A's null space would grow beyond this
/// share of x.
template <class T>
double damping() {
  return std::cbrt(epsilon<T>);
}

/// They apply to the first set-up, and not to a refresh.
struct Limits {
  double multiplications = std::numeric_limits<double>::infinity();
  double estimated = std::numeric_limits<double>::infinity();  ///< those of complete factors, before any ordering
};

/// Thrown when a factorisation exceeds its Limits.
struct Abandoned {};

/// The inverse of A by complete factors. If A isn't square, it is the inverse of A^H A, with `damping`. Factors that
/// wouldn't fit throw OutOfMemory.
template <Scalar T>
Operator<T> factorise(const Operator<T>& A, const FactorOptions& options, const Limits& limits = {},
                      bool in_float = false);

/// Null unless M came from `factorise`. It follows a refresh.
template <Scalar T>
const FactorSummary* summary_of(const Operator<T>& M);

}  // namespace krylith::detail::factor

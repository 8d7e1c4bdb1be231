#pragma once

#include <cmath>
#include <limits>

#include "core/numbers/number.hpp"
#include "krylith/factor_options.hpp"
#include "krylith/operator.hpp"

namespace krylith::detail::factor {

enum class Kind {
  ic0,
  ilu0,
  ilut,
  complete,
  normal,  ///< complete factors that stand for the inverse of A^H A, for an A of any shape
};

/// Of Kind::normal, on A's scale. With less, rounding in A's null space would be magnified beyond this share of x.
template <class T>
double damping() {
  return std::cbrt(epsilon<T>);
}

/// On the first set-up, and not on a refresh.
struct Limits {
  double multiplications = std::numeric_limits<double>::infinity();
};

/// Is thrown at the Limits.
struct Abandoned {};

/// Factors that wouldn't fit throw OutOfMemory.
template <Scalar T>
Operator<T> factorise(const Operator<T>& A, Kind kind, const FactorOptions& options, const Limits& limits = {});

}  // namespace krylith::detail::factor

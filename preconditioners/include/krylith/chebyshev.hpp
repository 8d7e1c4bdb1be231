#pragma once

#include <cfloat>
#include <optional>

#include "krylith/operator.hpp"

namespace krylith {

struct ChebyshevOptions {
  int steps = 5;  ///< with an odd number, the preconditioner is definite even if the bounds are wrong
  std::optional<double> smallest_eigenvalue = std::nullopt;
  std::optional<double> largest_eigenvalue = std::nullopt;

  template <class Table>
  void describe(const Table& table) {
    table.add("steps", steps, {1, 1000}, "The steps of an application, which takes one product less");
    table.add("smallest_eigenvalue", smallest_eigenvalue, {DBL_MIN, DBL_MAX},
              "Of D^-1 A; by default Lanczos estimates it");
    table.add("largest_eigenvalue", largest_eigenvalue, {DBL_MIN, DBL_MAX},
              "Of D^-1 A; by default Lanczos estimates it");
  }
};

/// A fixed number of Chebyshev iterations, for a Hermitian definite A. D is A's diagonal, or for a callable, which must
/// then be positive definite, the identity.
template <Scalar T>
Operator<T> chebyshev(const Operator<T>& A, const ChebyshevOptions& options = {});

}  // namespace krylith

#pragma once

#include <optional>

#include "krylith/operator.hpp"

namespace krylith {

struct ChebyshevOptions {
  /// The steps of an application, which takes one product less. With an odd number the preconditioner is definite even
  /// if the bounds are wrong.
  int steps = 5;

  /// Bounds on the eigenvalues of D^-1 A. Lanczos estimates those that aren't given.
  std::optional<double> smallest_eigenvalue = std::nullopt;
  std::optional<double> largest_eigenvalue = std::nullopt;
};

/// A fixed number of Chebyshev iterations, for a Hermitian definite A. D is A's diagonal, or for a callable, which must
/// then be positive definite, the identity.
template <Scalar T>
Operator<T> chebyshev(const Operator<T>& A, const ChebyshevOptions& options = {});

}  // namespace krylith

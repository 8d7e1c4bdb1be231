#pragma once

#include <cstdint>

#include "platform.hpp"

namespace bench {

/// The baseline for CG: Jacobi-preconditioned, one library call for each vector operation, with the scalars on the
/// host and the residual's norm read at every iteration.
class TextbookCg {
 public:
  struct Result {
    std::int64_t iterations = 0;
    double relative_residual = 0;  ///< the recurrence's
  };

  TextbookCg(const Platform& platform, const Matrix& A, Vector inverse_diagonal);

  /// x must hold zeros.
  Result solve(const Vector& b, Vector& x, double tolerance, std::int64_t max_iterations);

 private:
  const Platform& blas_;
  Vector inverse_diagonal_;
  Vector r_;
  Vector z_;
  Vector p_;
  Vector q_;
  Product product_;
};

/// For a matrix on the host. A zero on the diagonal gives 1, as it does in kl::jacobi.
Vector inverse_diagonal(const Matrix& A);

}  // namespace bench

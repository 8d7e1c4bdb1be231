#pragma once

#include <string>

#include "platform.hpp"

namespace bench {

/// One matrix: where it is timed, and on the reference executor, where results are checked.
struct Problem {
  /// `name` is a gallery matrix, as NAME:SIZE, or a file.
  static Problem load(const std::string& name, const kl::Executor& exec);

  std::string name;
  Matrix A;
  Matrix reference;
  Matrix host;  ///< owns the arrays that `reference` views
};

/// A matrix over the same arrays, so that a set-up includes inspecting the rows.
Matrix made_anew(const Matrix& A);

/// The x* of the krylith command, on the reference executor.
Vector known_solution(std::int64_t size);

/// The same numbers in (-1, 1) for the same seed, on the reference executor.
Vector random_vector(std::int64_t size, unsigned seed);

/// A x, as a new vector.
Vector operator*(const Matrix& A, const Vector& x);

/// x - y, as a new vector.
Vector operator-(const Vector& x, const Vector& y);

/// Why y is not `expected`. Empty if it is.
std::string check_product(const Vector& y, const Vector& expected);

}  // namespace bench

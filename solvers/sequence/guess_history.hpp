#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "solvers/operands/linear_system.hpp"
#include "solvers/sequence/steps.hpp"

namespace krylith::detail {

/// The latest solutions, and the combination of them with the least residual for a new b (Fischer, 1998).
///
/// A solution's b stands for its image under A, to within its residual, which damps the least-squares problem. So a b
/// that is unlike the earlier ones costs one pass over them, and no product.
template <Scalar T>
class GuessHistory {
 public:
  /// The system must outlive it.
  GuessHistory(const LinearSystem<T>& system, int capacity);

  /// Replaces the guess x, if it has a better one.
  void improve(const Dense<T>& b, Dense<T>& x);

  /// For the b of the latest `improve`. `residual` is relative.
  void add(const Dense<T>& b, const Dense<T>& x, double residual);

 private:
  using Number = std::complex<double>;

  /// Leaves the inner products of the images with v in `dots_`, and returns v's own.
  double take_dots(const Dense<T>& v, int count);
  void follow_values();
  double squared_residual(const Dense<T>& b, const Dense<T>& x);

  const LinearSystem<T>& system_;
  int capacity_;
  Dense<T> solutions_;
  Dense<T> images_;
  Dense<T> guess_;
  Dense<T> residual_;
  int size_ = 0;
  int next_ = 0;
  RowStatistics values_;       ///< that the images are for
  std::vector<Number> gram_;   ///< of the images
  std::vector<double> noise_;  ///< in each image, relative
  std::vector<Number> dots_;
  double square_of_b_ = 0;
};

}  // namespace krylith::detail

#pragma once

#include <memory>

#include "core/ranks/halo.hpp"
#include "solvers/driver/inner_solver.hpp"
#include "solvers/operands/reduction_steps.hpp"
#include "solvers/operands/row_weights.hpp"

namespace krylith::detail {

/// The symmetric system that is left of A when its fixed unknowns are eliminated and its rows are scaled back. An
/// eliminated row keeps its place, with only a diagonal, so that nodes, fields and near-null vectors still fit.
template <Scalar T>
class Reduction {
 public:
  /// Throws unless what is left is symmetric.
  explicit Reduction(const Operator<T>& A);

  const Operator<T>& matrix() const { return reduced_; }
  const RowWeights& weights() const { return weights_; }

  void follow_values();

  /// Makes a solver for the reduced system, whose method must not need its residual's norm, into one for A.
  std::unique_ptr<InnerSolver<Native<T>>> around(std::unique_ptr<InnerSolver<Native<T>>> solver) const;

 private:
  class Expanding;

  /// Returns whether it is symmetric.
  bool reduce_values();
  void plan_eliminations(const structure::Matrix<double>& values, const structure::RowRoles& roles);
  bool is_symmetric() const;
  void store_values(const structure::RowRoles& roles);

  Operator<T> given_;
  CanonicalRows<Native<T>> A_;
  std::optional<std::uint64_t> checksum_;  ///< of the values that were reduced
  structure::Matrix<T> rows_;
  Operator<T> reduced_;  ///< of those
  RowWeights weights_;
  Array<Elimination<Native<T>>> eliminations_;  ///< with the ghosts
  Array<double> scales_;
  bool has_multipliers_ = false;
};

}  // namespace krylith::detail

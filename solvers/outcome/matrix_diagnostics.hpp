#pragma once

#include <optional>
#include <string>

#include "krylith/result.hpp"
#include "solvers/driver/residual_test.hpp"
#include "solvers/operands/matrix_steps.hpp"
#include "solvers/operands/split_matrix.hpp"

namespace krylith::detail {

/// What A's entries say about a solve that has failed, or is in doubt. Of an operator without any, it says nothing.
template <Scalar T>
class MatrixDiagnostics {
 public:
  /// The weights must outlive it.
  MatrixDiagnostics(const Operator<T>& A, const RowWeights& weights);

  bool finds_non_finite() const { return faults_.non_finite.count > 0; }

  /// A diagnosis, or nothing if no row is to blame.
  std::string diagnose_rows() const;

  /// Likewise if A takes constants to zero.
  std::string diagnose_constants() const;

  /// |sum of b| / sqrt(n), if A's columns sum to zero, since no x then has a lower residual. Otherwise 0.
  long double unreachable_part(const Dense<T>& b) const;

  /// x less its mean, if A takes constants to zero and x is almost nothing else.
  std::optional<Dense<T>> without_run_off(const Dense<T>& x) const;

  /// | |A| |x| | / |b|, plain and with equilibrated rows. A's condition number is at least the first.
  Norms cancellation(const Outcome& outcome, const Dense<T>& x) const;

  /// b - A x without rounding, or 0 if that can't be told.
  Norms exact_residual(const Dense<T>& b, const Dense<T>& x) const;

  /// Whether it says nothing only for want of memory.
  bool ran_out_of_memory() const { return ran_out_of_memory_; }

 private:
  bool annihilates_constants() const {
    return A_ && whole_.rows() == whole_.cols() && weights_.statistics().leaking == 0;
  }
  Dense<T> with_ghosts(const Dense<T>& x) const;

  const OperatorImpl<Native<T>>& whole_;
  const RowWeights& weights_;
  const SplitMatrix<Native<T>>* split_;  ///< if it is one
  std::optional<CanonicalRows<Native<T>>> A_;
  Faults faults_;
  bool ran_out_of_memory_ = false;
};

}  // namespace krylith::detail

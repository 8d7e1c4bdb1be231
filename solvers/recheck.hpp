#pragma once

#include <optional>

#include "solvers/autopsy.hpp"

namespace krylith::detail {

/// The driver checks in twice the working precision, and the terms of A x can outgrow b by even more than that.
/// This takes back a success that exact arithmetic doesn't bear out.
template <Scalar T>
class Recheck {
 public:
  /// Both must outlive it.
  Recheck(const Operator<T>& A, const SolveOptions& options) : A_(A), options_(options) {}

  /// Reads A only if an outcome's estimate of the condition leaves room for doubt.
  void if_ill_conditioned(Outcomes& outcomes, const Dense<T>& b, const Dense<T>& x);

  void always(Outcomes& outcomes, const Dense<T>& b, const Dense<T>& x, const Autopsy<T>& autopsy) const;

 private:
  long double threshold(const Outcome& outcome) const;
  bool is_in_doubt(const Outcome& outcome, double cancellation) const;

  const Operator<T>& A_;
  const SolveOptions& options_;
  std::optional<Autopsy<T>> autopsy_;  ///< kept, so that later solves allocate nothing
};

}  // namespace krylith::detail

#pragma once

#include <optional>

#include "solvers/operands/linear_system.hpp"
#include "solvers/outcome/matrix_diagnostics.hpp"

namespace krylith::detail {

/// For an x whose residual has been computed anew.
void restate_residual(Outcome& outcome, const Norms& residual);

/// The driver checks in twice the working precision, and the terms of A x can outgrow b by even more than that.
/// This takes back a success that exact arithmetic doesn't bear out.
template <Scalar T>
class Recheck {
 public:
  /// The system must outlive it.
  explicit Recheck(const LinearSystem<T>& system) : system_(system) {}

  /// Reads A only if x is large enough to leave room for doubt.
  void if_in_doubt(Outcomes& outcomes, const Dense<T>& b, const Dense<T>& x);

 private:
  double rtol() const { return system_.options.rtol.value_or(default_rtol<T>); }
  bool passes(const Outcome& outcome, const Norms& relative) const;
  bool rests_on_gradient(const Outcome& outcome) const;
  bool is_in_doubt(const Outcome& outcome, const Norms& cancellation) const;

  const LinearSystem<T>& system_;
  std::optional<MatrixDiagnostics<T>> diagnostics_;  ///< kept, so that later solves allocate nothing
};

}  // namespace krylith::detail

#pragma once

#include <memory>
#include <optional>

#include "solvers/driver/progress_monitor.hpp"
#include "solvers/operands/linear_system.hpp"
#include "solvers/setup/solver_config.hpp"

namespace krylith::detail {

/// A configuration that is set up: a method with its preconditioner and its work vectors.
template <Scalar T>
class ConfiguredSolver {
 public:
  /// The system must outlive it. It throws factor::Abandoned if a factorisation is too costly.
  /// `is_hermitian` says that A is known to be so at present.
  static std::unique_ptr<ConfiguredSolver> make(const LinearSystem<T>& system, const SolverConfig& config,
                                                bool is_hermitian);

  ConfiguredSolver() = default;
  ConfiguredSolver(const ConfiguredSolver&) = delete;
  ConfiguredSolver& operator=(const ConfiguredSolver&) = delete;
  virtual ~ConfiguredSolver() = default;

  /// Allocates for so many right-hand sides, unless it has the room.
  virtual void reserve(std::int64_t columns) = 0;

  /// After `reserve`, so that the work vectors come first.
  virtual void pack_for_many_solves() = 0;

  /// After `reserve`.
  virtual Outcomes solve(const Dense<T>& b, Dense<T>& x, ProgressMonitor& monitor) = 0;

  /// x is about A^-1 b, unchecked.
  virtual void apply(const Dense<T>& b, Dense<T>& x, ProgressMonitor& monitor) = 0;

  /// Its preconditioner or its complete factors, unless those are in another precision, or of a reduced matrix.
  virtual std::optional<Operator<T>> preconditioner() const = 0;

  virtual const std::optional<FactorSummary>& factor_summary() const = 0;

  /// Between two batches of that solve.
  virtual Dense<T> current_x() = 0;

  virtual void refresh() = 0;

  /// See SlowProgressTest. It is the configuration's at first.
  virtual void set_allowance(std::int64_t iterations) = 0;

  /// The same method on `adjoint`, which is A^H, under the adjoint of this one's preconditioner. Null if that doesn't
  /// serve. The weights of both systems must be those of the present values, and this must outlive it unchanged.
  virtual std::unique_ptr<ConfiguredSolver> for_adjoint(const LinearSystem<T>& adjoint) const = 0;

  /// Whether its preconditioner has found A singular.
  virtual bool finds_singular() const = 0;
};

}  // namespace krylith::detail

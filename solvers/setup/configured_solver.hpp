#pragma once

#include <memory>
#include <optional>

#include "solvers/driver/progress_monitor.hpp"
#include "solvers/operands/projector.hpp"
#include "solvers/operands/row_weights.hpp"
#include "solvers/setup/solver_config.hpp"

namespace krylith::detail {

/// What a solver is given.
template <Scalar T>
struct LinearSystem {
  Operator<T> A;
  std::optional<Operator<T>> M;
  SolveOptions options;                     ///< checked
  std::unique_ptr<Projector<T>> projector;  ///< null without a null space
  RowWeights weights;                       ///< of A's present values, during a solve
};

/// A rung that is set up: a method with its preconditioner and its work vectors.
template <Scalar T>
class ConfiguredSolver {
 public:
  /// The task must outlive it. It throws factor::Abandoned if a factorisation is too costly.
  /// `is_hermitian` says that A is known to be so at present.
  static std::unique_ptr<ConfiguredSolver> make(const LinearSystem<T>& system, const SolverConfig& config,
                                                bool is_hermitian);

  ConfiguredSolver() = default;
  ConfiguredSolver(const ConfiguredSolver&) = delete;
  ConfiguredSolver& operator=(const ConfiguredSolver&) = delete;
  virtual ~ConfiguredSolver() = default;

  /// Allocates for so many right-hand sides, unless it has the room.
  virtual void reserve(std::int64_t columns) = 0;

  /// After `reserve`.
  virtual Outcomes solve(const Dense<T>& b, Dense<T>& x, ProgressMonitor& monitor) = 0;

  /// Between two batches of that solve.
  virtual Dense<T> current_x() = 0;

  virtual void refresh() = 0;

  /// Whether its preconditioner has found A singular.
  virtual bool finds_singular() const = 0;
};

}  // namespace krylith::detail

#pragma once

#include <memory>
#include <optional>

#include "solvers/automatic/fallback_plan.hpp"
#include "solvers/outcome/recheck.hpp"
#include "solvers/setup/configured_solver.hpp"

namespace krylith::detail {

/// Solves by the rung that worked last, or at first by the lowest, and climbs when that fails. Every attempt starts
/// from the caller's guess, so that its options reproduce it.
template <Scalar T>
class AutomaticSolver {
 public:
  /// Sets the lowest rung up. The task must outlive this.
  explicit AutomaticSolver(const LinearSystem<T>& system);

  Outcomes solve(const Dense<T>& b, Dense<T>& x);
  void refresh();

  /// Throws unless a solve is reporting a batch of iterations.
  Dense<T> current_x();

 private:
  class Climb;

  /// It also finds whether A is Hermitian now.
  FallbackPlan plan();
  Outcomes solve_by_stage(const Dense<T>& b, Dense<T>& x, ProgressMonitor& monitor);
  void keep_guess(const Dense<T>& x);

  /// No rung could verify its x, so later solves take this one's as it comes.
  void settle_for(const SolverConfig& config);

  /// In place of the stage before. If it can't, and another rung might do, it returns why.
  std::optional<std::string> set_up(const SolverConfig& config, std::int64_t columns, ProgressMonitor& monitor,
                                    bool is_fallback);

  const LinearSystem<T>& system_;
  Recheck<T> recheck_;
  bool chooses_preconditioner_;
  bool may_climb_;
  bool is_hermitian_ = false;
  SolverConfig config_;
  std::unique_ptr<ConfiguredSolver<T>> stage_;  ///< the rung's; null if none has worked
  bool stage_has_served_ = false;
  bool has_settled_ = false;
  bool is_cancelled_ = false;  ///< in the first set-up, which the first solve is to report
  Dense<T> guess_;
  std::optional<ProgressMonitor> monitor_;  ///< of the latest solve
};

}  // namespace krylith::detail

#pragma once

#include <memory>
#include <optional>

#include "solvers/automatic/fallback_plan.hpp"
#include "solvers/automatic/packing_schedule.hpp"
#include "solvers/outcome/recheck.hpp"
#include "solvers/setup/configured_solver.hpp"

namespace krylith::detail {

/// Solves by the configuration that worked last, or at first by the plan's first, and falls back on the others when
/// that fails. Every attempt starts from the caller's guess, so that its options reproduce it.
template <Scalar T>
class AutomaticSolver {
 public:
  /// Sets the first configuration up. The system must outlive this.
  explicit AutomaticSolver(const LinearSystem<T>& system);

  Outcomes solve(const Dense<T>& b, Dense<T>& x);
  void refresh();

  /// Null until it is known what to solve by, which a first solve must show if there is a choice.
  ConfiguredSolver<T>* settled() const { return has_served_ || !may_fall_back_ ? configured_.get() : nullptr; }
  const SolverConfig& config() const { return config_; }

  /// Throws unless a solve is reporting a batch of iterations.
  Dense<T> current_x();

 private:
  class Fallback;

  /// It also finds whether A is Hermitian now.
  FallbackPlan plan();
  Outcomes solve_as_configured(const Dense<T>& b, Dense<T>& x, ProgressMonitor& monitor);
  ProgressMonitor monitor_of_set_up(const SolverConfig& config) const;
  void keep_guess(const Dense<T>& x);

  /// No attempt could verify its x, so later solves take this one's as it comes.
  void settle_for(const SolverConfig& config);

  /// In place of the one before. If it can't, and another might do, it returns why.
  std::optional<std::string> set_up(const SolverConfig& config, std::int64_t columns, ProgressMonitor& monitor,
                                    bool is_fallback);

  const LinearSystem<T>& system_;
  Recheck<T> recheck_;
  bool chooses_preconditioner_;
  bool may_fall_back_;
  bool is_hermitian_ = false;
  SolverConfig config_;
  std::unique_ptr<ConfiguredSolver<T>> configured_;  ///< null if none has worked
  bool has_served_ = false;
  bool has_settled_ = false;
  PackingSchedule packing_;
  std::optional<Status> interruption_;  ///< of a set-up outside a solve, which the next solve is to report
  Dense<T> guess_;
  std::optional<ProgressMonitor> monitor_;  ///< of the latest solve
};

}  // namespace krylith::detail

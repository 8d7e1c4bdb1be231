#pragma once

#include <memory>
#include <optional>

#include "solvers/automatic/fallback_plan.hpp"
#include "solvers/automatic/packing_schedule.hpp"
#include "solvers/automatic/refresh_policy.hpp"
#include "solvers/automatic/upgrade_plan.hpp"
#include "solvers/automatic/value_probe.hpp"
#include "solvers/outcome/recheck.hpp"
#include "solvers/setup/configured_solver.hpp"

namespace krylith::detail {

/// Solves by the configuration that worked last, or at first by the plan's first, and falls back on the others when
/// that fails. Every attempt starts from the caller's guess, so that its options reproduce it.
template <Scalar T>
class AutomaticSolver {
 public:
  /// Sets the first configuration up. The system must outlive this. If it is the adjoint of `forward`'s, the two share
  /// a set-up where they can, and this serves only while `forward` has the same `generation`.
  explicit AutomaticSolver(const LinearSystem<T>& system, const AutomaticSolver* forward = nullptr);

  /// Starts the clock for one of the caller's solves. With `ends_at_limit`, no attempt follows one that has used all
  /// its iterations.
  void begin(bool ends_at_limit);

  /// For one group of that solve's right-hand sides. `ahead` counts them and those still to come.
  Outcomes solve(const Dense<T>& b, Dense<T>& x, std::int64_t ahead);

  /// After the system's own.
  void refresh(OnRefresh action);

  /// It changes at each set-up and each refresh.
  std::int64_t generation() const { return generation_; }

  /// Whether its first solve may still show that another method is needed.
  bool is_untried() const { return may_fall_back_ && !has_served_; }

  /// Null until it is known what to solve by, which a first solve must show if there is a choice.
  ConfiguredSolver<T>* settled() const { return has_served_ || !may_fall_back_ ? configured_.get() : nullptr; }
  const SolverConfig& config() const { return config_; }
  bool has_own_factors() const { return configured_ && config_.is_direct() && !is_shared_; }

  /// Throws unless a solve is reporting a batch of iterations.
  Dense<T> current_x();

 private:
  class Fallback;

  /// Sets up what suits A and the solves that are expected.
  void choose(bool is_fallback);

  /// It also finds whether A is Hermitian now.
  FallbackPlan plan();
  Outcomes solve_as_configured(const Dense<T>& b, Dense<T>& x, ProgressMonitor& monitor);
  ProgressMonitor monitor_of_set_up(const SolverConfig& config) const;
  std::optional<SolverConfig> next_upgrade(const SolverConfig& present, std::int64_t ahead);
  void upgrade_if_due(std::int64_t columns, std::int64_t ahead, ProgressMonitor& monitor);
  void note_values();
  void renew(ProgressMonitor& monitor);

  /// Nothing if the preconditioner that was kept proves too slow. It has then been renewed, and x is the guess again.
  std::optional<Outcomes> solve_with_kept(const Dense<T>& b, Dense<T>& x, ProgressMonitor& monitor);
  bool is_over(const Outcomes& outcomes, const ProgressMonitor& monitor) const;
  void learn_from(const Outcomes& outcomes);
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
  bool ends_at_limit_ = false;
  MatrixTraits traits_;  ///< as the latest plan found them
  SolverConfig config_;
  std::unique_ptr<ConfiguredSolver<T>> configured_;  ///< null if none has worked
  bool has_served_ = false;
  bool has_settled_ = false;
  bool has_failed_ = false;  ///< by every method, since the last refresh
  bool is_shared_ = false;   ///< the set-up is the forward solver's
  bool is_stale_ = false;    ///< a refresh has kept the preconditioner
  std::int64_t generation_ = 0;
  PackingSchedule packing_;
  UpgradePlan upgrades_;
  RefreshPolicy policy_;
  std::optional<ValueProbe<T>> renewed_for_;  ///< only if the policy decides what a refresh does
  std::optional<Status> interruption_;        ///< of a set-up outside a solve, which the next solve is to report
  Dense<T> guess_;
  std::optional<ProgressMonitor> monitor_;  ///< of the latest solve
};

}  // namespace krylith::detail

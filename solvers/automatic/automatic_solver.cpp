#include "solvers/automatic/automatic_solver.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "algebra/canonical_rows.hpp"
#include "algebra/sum.hpp"
#include "core/instantiate.hpp"
#include "core/interruption.hpp"
#include "direct/factorisation.hpp"
#include "krylith/error.hpp"
#include "solvers/outcome/diagnosis.hpp"
#include "solvers/outcome/matrix_diagnostics.hpp"

namespace krylith::detail {
namespace {

template <class Holds>
bool in_every_column(const Outcomes& outcomes, const Holds& holds) {
  for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
    if (!holds(outcomes[j])) return false;
  }
  return true;
}

bool has_fault(const Outcomes& outcomes) {
  const Status status = outcomes.summary().status();
  return status == Status::stagnated || status == Status::breakdown || status == Status::indefinite ||
         status == Status::non_finite;
}

/// Whether it counts as converged with its residual above the tolerance.
bool is_excused(const Outcome& outcome) { return outcome.status() == Status::converged && outcome.rounding_limited; }

/// Whether no other method could do better. Without a named tolerance, one that can refine x might.
bool is_settled(const Outcome& outcome, const SolveOptions& options) {
  if (outcome.has_no_solution()) return true;
  const bool has_ended = outcome.status() == Status::converged || outcome.rounding_limited;
  if (names_tolerance(options) || method_in(options) == methods::direct) return has_ended;
  return outcome.status() == Status::converged && !outcome.is_unverified;
}

bool are_settled(const Outcomes& outcomes) {
  return in_every_column(outcomes, [&](const Outcome& one) { return is_settled(one, outcomes.setup->options); });
}

/// Whether its status and its own diagnosis stand, whatever else has happened.
bool is_explained(const Outcome& outcome) { return outcome.status() == Status::converged || outcome.rounding_limited; }

/// Marks each column for which b's sum alone keeps the residual above the tolerance.
template <Scalar T>
void find_inconsistency(Outcomes& outcomes, const LinearSystem<T>& system, const Dense<T>& b,
                        const MatrixDiagnostics<T>& diagnostics) {
  const SolveOptions& options = system.options;
  for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
    Outcome& outcome = outcomes[j];
    const bool passes = outcome.status() == Status::converged && !outcome.rounding_limited;
    if (passes || outcome.normal_residual || system.projector) continue;
    // Rounding leaves about so much in the sum of a b that was meant to have none.
    const double least = std::max(outcomes.setup->rtol, 16 * epsilon<T>);
    if (diagnostics.unreachable_part(b.column(j)) <= std::max<long double>(least * outcome.norm_of_b, options.atol))
      continue;
    outcome.is_inconsistent = true;
    outcome.rounding_limited = false;
  }
}

cost::Prices prices_of(const MatrixTraits& A, const SolverConfig& config, const std::optional<FactorSummary>& factors) {
  if (!factors) return cost::of_iterative(A, config);
  const double reads = static_cast<double>(factors->entries) * (factors->method == "lu" ? 1 : 2);
  cost::Prices prices = cost::of_direct(A, factors->operations / 2, reads);
  prices.set_up = prices.renewal;  // which analyses again if it must, so a rebuild would gain nothing
  return prices;
}

template <Scalar T>
std::optional<factor::FactorEstimate> estimate_factors(const Operator<T>& A) try {
  if (!CanonicalRows<Native<T>>::takes(impl(A))) return std::nullopt;
  return factor::estimate(symmetrised(CanonicalRows<Native<T>>(A, "direct").pattern(), "direct"));
} catch (const OutOfMemory&) {
  return std::nullopt;
}

}  // namespace

/// One solve's attempts. x holds the best answer so far for each column.
template <Scalar T>
class AutomaticSolver<T>::Fallback {
 public:
  Fallback(AutomaticSolver& owner, const Dense<T>& b, Dense<T>& x, ProgressMonitor& monitor)
      : owner_(owner),
        system_(owner.system_),
        b_(b),
        x_(x),
        monitor_(monitor),
        diagnostics_(system_.A, system_.weights) {}

  /// `first` is what the remembered configuration has left in x, if there was one.
  Outcomes run(std::optional<Outcomes> first) {
    if (first) {
      record(*first);
      // It may have been set up for other values, and then says nothing about its method.
      if (owner_.has_served_ && owner_.chooses_preconditioner_ && !owner_.config_.is_cheap()) trials_.clear();
      take(*first, x_);
    }
    for (FallbackPlan plan = owner_.plan(); should_go_on();) {
      const std::optional<SolverConfig> config = plan.next(trials_);
      if (!config) break;
      attempt(*config);
    }
    if (!best_ && !monitor_.interruption())
      throw OutOfMemory("no method could be set up; the first " + attempts_.front().ending);
    if (!best_) check_the_guess();
    if (!monitor_.interruption()) remove_run_off(*best_);
    return conclude(*std::move(best_));
  }

 private:
  /// Where there is no solution, every attempt may have run far along the constants, which only hides the rest of x.
  void remove_run_off(Outcomes& outcomes) {
    for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
      Outcome& outcome = outcomes[j];
      if (outcome.status() == Status::converged || outcome.normal_residual || outcome.iterations == 0 ||
          system_.projector)
        continue;
      const std::optional<Dense<T>> x = diagnostics_.without_run_off(x_.column(j));
      if (!x) continue;
      const Norms residual = diagnostics_.exact_residual(b_.column(j), *x);
      if (residual.plain > outcome.first_residual * outcome.norm_of_b) continue;
      copy(*x, x_.column(j));
      restate_residual(outcome, residual);
      outcome.norm_of_x = norm(*x);
    }
  }

  bool should_go_on() const {
    if (attempts_.empty()) return true;
    if (monitor_.interruption()) return false;
    if (!best_) return true;
    // Complete factors have the last word on rounding, even if an earlier attempt's x is kept.
    return ((!are_settled(*best_) && !last_is_settled_) || doubts_rounding()) && !diagnostics_.finds_non_finite() &&
           system_.options.max_iterations > 0;
  }

  /// Incomplete factors of a singular A blow x up along a null vector, and a high floor is then their own doing.
  bool doubts_rounding() const {
    const PreconditionerInfo* const preconditioner = preconditioner_in(best_->setup->options);
    return (preconditioner == preconditioners::ilu0 || preconditioner == preconditioners::ilut) &&
           best_->summary().status() != Status::converged && best_->summary().rounding_limited && !ran_direct() &&
           best_->summary().main_residual > std::max(std::pow(epsilon<T>, 0.75), best_->setup->rtol);
  }

  bool ran_direct() const { return std::ranges::any_of(trials_, &Trial::ran_direct); }

  void attempt(const SolverConfig& config) {
    if (auto obstacle = owner_.set_up(config, b_.cols(), monitor_, /*is_fallback=*/best_.has_value())) {
      trials_.push_back({config});
      attempts_.push_back(unmade_attempt(config.applied_to(system_.options), config.reason, *std::move(obstacle)));
      return;
    }
    Dense<T> trial = (best_ ? first_columns(owner_.guess_, b_.cols()) : x_).clone();
    Outcomes outcomes = owner_.configured_->solve(b_, trial, monitor_);
    owner_.recheck_.if_in_doubt(outcomes, b_, trial);
    record(outcomes);
    take(outcomes, trial);
  }

  /// For a result, when the first set-up was interrupted. The monitor stops the method before it begins.
  void check_the_guess() {
    const auto configured = ConfiguredSolver<T>::make(
        system_, {system_.A.rows() == system_.A.cols() ? methods::cg : methods::lsmr, preconditioners::none}, false);
    configured->reserve(b_.cols());
    best_ = configured->solve(b_, x_, monitor_);
    Setup& setup = own_setup(*best_);
    setup.options = attempts_.front().options;
    setup.preconditioner = attempts_.front().preconditioner;
  }

  void take(const Outcomes& outcomes, const Dense<T>& x) {
    const bool is_first = !best_;
    const bool are_verified =
        in_every_column(outcomes, [&](const Outcome& one) { return standing(one) == Standing::verified; });
    const bool is_singular = owner_.configured_->finds_singular();
    if (is_first) best_ = outcomes;
    for (std::int64_t j = 0; j < b_.cols(); ++j) {
      const Outcome& best = (*best_)[j];
      if (is_singular && best.status() == Status::converged && has_run_off(outcomes[j], best)) continue;
      if (!is_first && !are_verified && !is_better(outcomes[j], best)) continue;
      if (&x != &x_) copy(x.column(j), x_.column(j));
      (*best_)[j] = outcomes[j];
      best_->setup = outcomes.setup;
      best_config_ = owner_.config_;
    }
  }

  enum class Standing { failed, far_above_tolerance, unverified, verified };

  /// If any x passes, another whose floor is far higher has only run along a null space.
  Standing standing(const Outcome& outcome) const {
    if (outcome.status() != Status::converged) return Standing::failed;
    if (is_excused(outcome) && outcome.main_residual > 100 * default_rtol<T> && !outcome.normal_residual)
      return Standing::far_above_tolerance;
    return outcome.is_unverified ? Standing::unverified : Standing::verified;
  }

  /// An x that has run along a null space is worth less than one that nearly passes.
  static bool has_run_off(const Outcome& outcome, const Outcome& other) {
    return std::max(outcome.main_residual, other.main_residual) < std::pow(epsilon<T>, 0.25) &&
           outcome.norm_of_x > 1e3 * other.norm_of_x;
  }

  bool is_better(const Outcome& outcome, const Outcome& best) const {
    if (standing(outcome) != standing(best)) return standing(outcome) > standing(best);
    if (standing(best) == Standing::verified) return false;
    if (standing(best) == Standing::far_above_tolerance) return outcome.error_estimate < best.error_estimate;
    if (has_run_off(outcome, best)) return false;
    if (has_run_off(best, outcome)) return true;
    if (outcome.main_residual == best.main_residual) return best.abandoned();
    return outcome.main_residual < best.main_residual;
  }

  /// What rounding has done to one attempt's x, it has only spared another's by luck.
  void withdraw_excuses(Outcomes& outcomes) {
    is_upset_.resize(outcomes.cols());
    for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
      Outcome& outcome = outcomes[j];
      if (outcome.is_upset_by_rounding) is_upset_[j] = true;
      if (is_upset_[j] && is_excused(outcome) && outcome.main_residual > default_rtol<T> && !outcome.normal_residual)
        outcome.floor_is_doubted = true;
    }
  }

  void record(Outcomes& outcomes) {
    monitor_.end_attempt(outcomes.summary().iterations);
    find_inconsistency(outcomes, system_, b_, diagnostics_);
    withdraw_excuses(outcomes);
    const Outcome summary = outcomes.summary();
    trials_.push_back({owner_.config_, summary.status(), summary.abandoned(), owner_.configured_->finds_singular(),
                       summary.main_residual});
    attempts_.push_back(attempt_of(outcomes));
    last_is_settled_ = are_settled(outcomes);
  }

  bool tried_other_methods() const {
    return std::ranges::any_of(trials_, [&](const Trial& trial) {
      return trial.status && trial.config.method != trials_.front().config.method;
    });
  }

  Outcomes conclude(Outcomes outcomes) {
    Setup& setup = own_setup(outcomes);
    for (std::int64_t j = 0; j < outcomes.cols(); ++j)
      outcomes[j].condition = std::max(outcomes[j].condition,
                                       static_cast<double>(diagnostics_.cancellation(outcomes[j], x_.column(j)).plain));
    const std::optional<Status> interruption = monitor_.interruption();
    for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
      outcomes[j].other_methods_failed = tried_other_methods();
      outcomes[j].interruption = interruption;
    }
    if (outcomes.summary().status() == Status::converged) {
      if (!interruption && outcomes.summary().is_unverified) owner_.settle_for(best_config_);
    } else if (interruption == Status::time_limit && attempts_.size() > 1) {
      setup.diagnosis = "the time limit was reached on the way to a stronger method; try a higher one";
    } else if (!interruption && !in_every_column(outcomes, is_explained)) {
      setup.diagnosis = diagnostics_.diagnose_rows();
      if (setup.diagnosis.empty() && system_.options.null_space.empty() &&
          (trials_.size() > 1 || outcomes[outcomes.first_failure()].has_no_solution()))
        setup.diagnosis = diagnostics_.diagnose_constants();
      if (setup.diagnosis.empty()) setup.diagnosis = explain_attempts(trials_, system_.options, outcomes);
      if (!setup.diagnosis.empty() && !diagnostics_.finds_non_finite() && impl(system_.A).distribution().is_split())
        setup.diagnosis += " (for lsmr, use one process)";
      if (trials_.size() > 1) owner_.configured_.reset();
      owner_.has_failed_ = true;
    }
    setup.attempts = std::move(attempts_);
    return outcomes;
  }

  AutomaticSolver& owner_;
  const LinearSystem<T>& system_;
  const Dense<T>& b_;
  Dense<T>& x_;
  ProgressMonitor& monitor_;
  MatrixDiagnostics<T> diagnostics_;
  std::vector<Trial> trials_;
  std::vector<Attempt> attempts_;
  std::optional<Outcomes> best_;
  SolverConfig best_config_;
  std::vector<bool> is_upset_;  ///< for each column, in any attempt so far
  bool last_is_settled_ = false;
};

template <Scalar T>
AutomaticSolver<T>::AutomaticSolver(const LinearSystem<T>& system, const AutomaticSolver* forward)
    : system_(system), recheck_(system), guess_(Dense<T>::uninitialized(system.A.executor(), 0, 0)) {
  const SolveOptions& options = system.options;
  const MethodInfo* const method = method_in(options);
  const bool is_square = system.A.rows() == system.A.cols();
  const bool has_choice = !takes_any_shape(method);
  chooses_preconditioner_ =
      has_choice && preconditioner_in(options) == nullptr && !system.M && impl(system.A).entries() != nullptr;
  may_fall_back_ = chooses_preconditioner_ || (is_square && method == nullptr);
  if (forward != nullptr && forward->configured_) configured_ = forward->configured_->for_adjoint(system);
  if (configured_) {
    config_ = forward->config_;
    traits_ = forward->traits_;
    is_stale_ = forward->is_stale_;
    has_settled_ = forward->has_settled_;
    is_shared_ = true;
    return;
  }
  choose(/*is_fallback=*/false);
}

template <Scalar T>
void AutomaticSolver<T>::choose(bool is_fallback) {
  const SolverConfig first = plan().first();
  const std::optional<SolverConfig> dearer = next_upgrade(first, system_.options.expected_solves.value_or(1));
  ProgressMonitor monitor = monitor_of_set_up(dearer.value_or(first));
  if (dearer) set_up(*dearer, 0, monitor, /*is_fallback=*/true);
  if (!configured_ && !monitor.interruption()) set_up(first, 0, monitor, is_fallback);
  interruption_ = monitor.interruption();
}

/// A complete factorisation is nearly all of its solve, so it obeys the time limit wherever it is made.
template <Scalar T>
ProgressMonitor AutomaticSolver<T>::monitor_of_set_up(const SolverConfig& config) const {
  return {system_.options, config.has_complete_factors() ? system_.options.time_limit : HUGE_VAL,
          impl(system_.A).distribution()};
}

template <Scalar T>
void AutomaticSolver<T>::begin(bool ends_at_limit) {
  ends_at_limit_ = ends_at_limit;
  monitor_.emplace(system_.options, system_.options.time_limit, impl(system_.A).distribution());
  if (const auto earlier = std::exchange(interruption_, std::nullopt)) monitor_->interrupt(*earlier);
}

template <Scalar T>
Outcomes AutomaticSolver<T>::solve(const Dense<T>& b, Dense<T>& x, std::int64_t ahead) {
  ProgressMonitor& monitor = *monitor_;
  if (!configured_ && has_settled_) set_up(config_, b.cols(), monitor, /*is_fallback=*/true);
  if (configured_) upgrade_if_due(b.cols(), ahead, monitor);
  if (configured_ && policy_.is_overdue()) renew(monitor);
  if (configured_) configured_->reserve(b.cols());
  if (may_fall_back_) keep_guess(x);
  if (configured_ && packing_.is_due()) configured_->pack_for_many_solves();
  std::optional<Outcomes> outcomes = configured_ && policy_.is_kept() ? solve_with_kept(b, x, monitor) : std::nullopt;
  if (!outcomes)
    outcomes = configured_ ? solve_as_configured(b, x, monitor) : Fallback(*this, b, x, monitor).run(std::nullopt);
  // The determinant and the inertia would be another matrix's.
  if (is_stale_ && outcomes->setup->factors) own_setup(*outcomes).factors.reset();
  if (may_fall_back_) learn_from(*outcomes);
  has_served_ = true;
  return *std::move(outcomes);
}

template <Scalar T>
void AutomaticSolver<T>::learn_from(const Outcomes& outcomes) {
  packing_.note_solve(outcomes.summary().iterations);
  for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
    const Outcome& outcome = outcomes[j];
    upgrades_.note_solve(outcome.iterations);
    policy_.note_solve(outcome.iterations,
                       std::log10(outcome.first_residual / std::max(outcome.relative_residual, epsilon<T>)));
  }
}

template <Scalar T>
std::optional<SolverConfig> AutomaticSolver<T>::next_upgrade(const SolverConfig& present, std::int64_t ahead) {
  if (!chooses_preconditioner_ || has_settled_ || system_.A.rows() != system_.A.cols()) return std::nullopt;
  return upgrades_.next(traits_, system_.options, present, configured_ != nullptr, ahead, [this] {
    // Factors of a singular A would give another of its solutions, and a warning.
    const bool may_be_singular = traits_.profile->leak < 1e-14 || (configured_ && configured_->finds_singular());
    return may_be_singular ? std::nullopt : estimate_factors(system_.A);
  });
}

template <Scalar T>
void AutomaticSolver<T>::upgrade_if_due(std::int64_t columns, std::int64_t ahead, ProgressMonitor& monitor) {
  if (system_.options.expected_solves || monitor.interruption()) return;
  const std::optional<SolverConfig> dearer = next_upgrade(config_, ahead);
  if (!dearer) return;
  const SolverConfig before = config_;
  if (set_up(*dearer, columns, monitor, /*is_fallback=*/true)) set_up(before, columns, monitor, /*is_fallback=*/true);
}

template <Scalar T>
std::optional<Outcomes> AutomaticSolver<T>::solve_with_kept(const Dense<T>& b, Dense<T>& x, ProgressMonitor& monitor) {
  configured_->set_allowance(policy_.allowance());
  Outcomes outcomes = configured_->solve(b, x, monitor);
  recheck_.if_in_doubt(outcomes, b, x);
  const auto is_beyond_doubt = [](const Outcome& one) {
    return one.status() == Status::converged && !one.is_unverified && !one.rounding_limited;
  };
  if (in_every_column(outcomes, is_beyond_doubt) || is_over(outcomes, monitor)) return outcomes;
  policy_.note_failure();
  renew(monitor);
  if (configured_) configured_->reserve(b.cols());
  copy(first_columns(guess_, b.cols()), x);
  return std::nullopt;
}

template <Scalar T>
bool AutomaticSolver<T>::is_over(const Outcomes& outcomes, const ProgressMonitor& monitor) const {
  const Outcome summary = outcomes.summary();
  return monitor.interruption() ||
         (ends_at_limit_ && summary.status() == Status::iteration_limit && !summary.abandoned());
}

template <Scalar T>
Outcomes AutomaticSolver<T>::solve_as_configured(const Dense<T>& b, Dense<T>& x, ProgressMonitor& monitor) {
  Outcomes outcomes = configured_->solve(b, x, monitor);
  recheck_.if_in_doubt(outcomes, b, x);
  if (system_.weights.statistics().leaking == 0 && !in_every_column(outcomes, std::not_fn(is_excused))) {
    const MatrixDiagnostics<T> diagnostics(system_.A, system_.weights);
    find_inconsistency(outcomes, system_, b, diagnostics);
    if (outcomes.summary().status() != Status::converged)
      own_setup(outcomes).diagnosis = diagnostics.diagnose_constants();
  }
  const Outcome summary = outcomes.summary();
  const bool is_content =
      summary.status() == Status::converged && (!may_fall_back_ || has_settled_ || are_settled(outcomes));
  if (is_content || is_over(outcomes, monitor)) return outcomes;
  if (may_fall_back_) return Fallback(*this, b, x, monitor).run(std::move(outcomes));
  if (has_fault(outcomes) && !in_every_column(outcomes, is_explained)) {
    const MatrixDiagnostics<T> diagnostics(system_.A, system_.weights);
    if (std::string row = diagnostics.diagnose_rows(); !row.empty()) own_setup(outcomes).diagnosis = std::move(row);
  }
  return outcomes;
}

template <Scalar T>
Dense<T> AutomaticSolver<T>::current_x() {
  if (!monitor_ || !monitor_->is_reporting())
    throw InvalidArgument("there is no iterate now; ask for it from the progress callback, once iterations have begun");
  return configured_->current_x();
}

template <Scalar T>
void AutomaticSolver<T>::refresh(OnRefresh action) {
  ++generation_;
  upgrades_.note_refresh();
  if (std::exchange(has_failed_, false) && chooses_preconditioner_ && !has_settled_) {
    // What other values led to says nothing about these.
    configured_.reset();
    upgrades_ = {};
    return choose(/*is_fallback=*/true);
  }
  if (action == OnRefresh::automatic && renewed_for_ && configured_) {
    const double change = ValueProbe<T>(system_.A).change_since(*renewed_for_, system_.weights);
    action = policy_.decide(configured_->finds_singular() && change != 0 ? HUGE_VAL : change);
    if (action == OnRefresh::keep && !policy_.is_kept()) return;  // nothing has changed
  }
  if (action == OnRefresh::keep) {
    is_stale_ = true;
    return;
  }
  ProgressMonitor monitor = monitor_of_set_up(config_);
  if (action == OnRefresh::rebuild && configured_ && !system_.M) {
    is_hermitian_ = false;
    set_up(SolverConfig(config_), 0, monitor, /*is_fallback=*/chooses_preconditioner_);
  } else {
    renew(monitor);
  }
  if (monitor.interruption()) interruption_ = monitor.interruption();
}

template <Scalar T>
void AutomaticSolver<T>::renew(ProgressMonitor& monitor) {
  ++generation_;
  is_stale_ = false;
  packing_.note_refresh();
  policy_.note_renewal();
  renewed_for_.reset();
  if (configured_) configured_->set_allowance(config_.allowance);
  if (configured_ && configured_->factor_summary()) {
    // Factors that were left unfinished are dropped, and the next solve makes them anew.
    std::unique_ptr<ConfiguredSolver<T>> configured = std::move(configured_);
    monitor.begin_set_up();
    try {
      const Interruptible interruptible([&] { return monitor.interrupts(); });
      configured->refresh();
      configured_ = std::move(configured);
    } catch (const Interrupted&) {
      return monitor.agree();
    } catch (const InvalidArgument&) {
      if (chooses_preconditioner_) return;  // the caller never asked for factors, and the next solve finds the fault
      throw;
    }
  } else if (configured_) {
    configured_->refresh();
  } else if (std::optional<Operator<T>> M = system_.M) {
    M->refresh();
  }
  note_values();
}

template <Scalar T>
void AutomaticSolver<T>::note_values() {
  const bool may_be_kept = chooses_preconditioner_ && configured_ && !config_.is_cheap() &&
                           system_.options.expected_solves != 1 && system_.options.on_refresh == OnRefresh::automatic;
  if (may_be_kept && !impl(system_.A).distribution().is_split()) renewed_for_.emplace(system_.A);
}

template <Scalar T>
void AutomaticSolver<T>::settle_for(const SolverConfig& config) {
  has_settled_ = true;
  if (!config.solves_like(config_)) configured_.reset();
  config_ = config;
}

template <Scalar T>
FallbackPlan AutomaticSolver<T>::plan() {
  // Error control asks whether A is Hermitian, unless the method implies it.
  const MethodInfo* const method = method_in(system_.options);
  const bool asks =
      !names_tolerance(system_.options) && method != methods::direct && (method == nullptr || !method->needs_hermitian);
  MatrixTraits traits =
      traits_of(system_.A, /*with_profile=*/may_fall_back_ || asks, /*with_structure=*/chooses_preconditioner_);
  is_hermitian_ = traits.profile && traits.profile->hermitian;
  if (!may_fall_back_) traits.profile.reset();
  if (system_.M) {
    using enum MatrixTraits::Given;
    const RowDistribution distribution = impl(system_.A).distribution();
    const OperatorTraits of_M = impl(*system_.M).traits();
    traits.given = distribution.any(of_M.is_variable) ? variable : distribution.all(of_M.suits_cg) ? definite : general;
  }
  traits_ = traits;
  return {traits, system_.options};
}

template <Scalar T>
void AutomaticSolver<T>::keep_guess(const Dense<T>& x) {
  if (x.cols() > guess_.cols()) guess_ = Dense<T>::uninitialized(x.executor(), x.rows(), x.cols());
  if (x.cols() > 0) copy(x, first_columns(guess_, x.cols()));
}

template <Scalar T>
std::optional<std::string> AutomaticSolver<T>::set_up(const SolverConfig& config, std::int64_t columns,
                                                      ProgressMonitor& monitor, bool is_fallback) {
  ++generation_;
  is_stale_ = false;
  is_shared_ = false;
  packing_ = {};
  policy_ = {};
  renewed_for_.reset();
  if (!config.solves_like(config_)) upgrades_.restart();
  configured_.reset();
  config_ = config;
  monitor.begin_set_up();
  try {
    configured_ = impl(system_.A).distribution().together([&] {
      const Interruptible interruptible([&] { return monitor.interrupts(); });
      auto configured = ConfiguredSolver<T>::make(system_, config, is_hermitian_);
      configured->reserve(columns);
      return configured;
    });
    if (chooses_preconditioner_) {
      policy_ = RefreshPolicy(prices_of(traits_, config, configured_->factor_summary()),
                              config.is_direct() || config.preconditioner == preconditioners::amg);
    }
    note_values();
    return std::nullopt;
  } catch (const factor::Abandoned&) {
    monitor.agree();
    return "would have cost too much";
  } catch (const Interrupted&) {
    monitor.agree();
    return "was interrupted in its set-up";
  } catch (const DeviceError&) {
    throw;
  } catch (const RankError&) {
    throw;
  } catch (const Error& error) {
    configured_.reset();
    monitor.agree();
    const bool is_callers_wish = !chooses_preconditioner_ || config.is_cheap();
    if (is_callers_wish && !is_fallback) throw;
    return std::string("could not be set up: ") + error.what();
  }
}

#define KRYLITH_INSTANTIATE(T) template class AutomaticSolver<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

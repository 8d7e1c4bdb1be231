#include "solvers/setup/configured_solver.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/instantiate.hpp"
#include "krylith/error.hpp"
#include "solvers/automatic/costs.hpp"
#include "solvers/driver/driver.hpp"
#include "solvers/driver/error_rule.hpp"
#include "solvers/operands/operands.hpp"
#include "solvers/operands/preconditioner_adapters.hpp"
#include "solvers/outcome/setup.hpp"

namespace krylith::detail {
namespace {

template <class T>
std::unique_ptr<InnerSolver<T>> make_inner_solver(const InnerProblem<T>& problem) {
  if constexpr (has_cuda) {
    if (problem.A.executor().is_gpu()) return cuda::make_inner_solver(problem);
  }
  return cpu::make_inner_solver(problem);
}

template <class T, class Inner>
std::unique_ptr<Driver<T>> make_driver(const Problem<T>& problem, InnerSolver<Inner>& solver) {
  if constexpr (has_cuda) {
    if (problem.A.executor().is_gpu()) return cuda::make_driver(problem, solver);
  }
  return cpu::make_driver(problem, solver);
}

template <Scalar T>
SolveOptions options_for(const LinearSystem<T>& system, const SolverConfig& config) {
  SolveOptions options = config.applied_to(system.options);
  const Entries<Native<T>>* const entries = impl(system.A).entries();
  if (config.preconditioner == preconditioners::amg && entries != nullptr &&
      cost::repays_aggressive_coarsening(system.A.executor().is_gpu(), entries->count(), system.options))
    options.amg.aggressive_levels = options.amg.aggressive_levels.value_or(1);
  return options;
}

template <Scalar T, Scalar InnerScalar>
class ConfiguredSolverIn final : public ConfiguredSolver<T> {
 public:
  ConfiguredSolverIn(const LinearSystem<T>& system, const SolverConfig& config, bool is_hermitian,
                     const MadePreconditioner<InnerScalar>* shared = nullptr)
      : system_(system),
        config_(config),
        at_set_up_(system.weights.statistics()),
        was_hermitian_(is_hermitian),
        options_(options_for(system, config)),
        operands_(system, config, options_, shared),
        method_(!config.is_direct()  ? *config.method
                : is_least_squares() ? *methods::lsmr
                                     : *methods::fgmres),
        setup_(std::make_shared<Setup>(
            Setup{options_, std::string(config.preconditioner != nullptr ? config.preconditioner->name : M().name()),
                  config.reason, operands_.preconditioner().amg, in_float, options_.rtol.value_or(default_rtol<T>)})) {
    setup_->factors = operands_.factor_summary();
  }

  /// The work vectors come before a packed copy.
  void reserve(std::int64_t columns) override {
    try {
      allocate(columns);
    } catch (const OutOfMemory&) {
      if (!operands_.release_packed_copies()) throw;
      allocate(columns);
    }
  }

  void pack_for_many_solves() override {
    if (operands_.pack_for_many_solves(options_)) driver_.reset();
  }

  Outcomes solve(const Dense<T>& b, Dense<T>& x, ProgressMonitor& monitor) override {
    follow_values(b.cols());
    update_setup(b.cols());
    Outcomes outcomes(setup_, b.cols());
    for (std::int64_t j = 0;
         StoppingCriterion& criterion : driver_->solve(input(b), output(x), b.cols(), rule_, monitor)) {
      Outcome& outcome = outcomes[j++] = criterion.take_outcome();
      outcome.condition = condition_of(outcome);
    }
    return outcomes;
  }

  void apply(const Dense<T>& b, Dense<T>& x, ProgressMonitor& monitor) override {
    follow_values(1);
    StoppingRule rule = rule_;
    rule.keeps_history = false;
    rule.allowance = 0;
    rule.error = {};
    driver_->apply(as_native(b.data()), as_native(x.data()), rule, monitor);
  }

  std::optional<Operator<T>> preconditioner() const override {
    if constexpr (is_mixed) {
      return std::nullopt;
    } else {
      return config_.reduce ? std::nullopt : std::optional(operands_.preconditioner().M);
    }
  }

  const std::optional<FactorSummary>& factor_summary() const override { return setup_->factors; }

  Dense<T> current_x() override { return driver_->current_x(rule_); }

  void refresh() override {
    operands_.refresh();
    if (!setup_->factors) return;  // multigrid keeps the coarsening that suited the old values
    setup_ = std::make_shared<Setup>(*setup_);
    setup_->factors = operands_.factor_summary();
    at_set_up_ = system_.weights.statistics();
    was_hermitian_ = false;
  }

  void set_allowance(std::int64_t iterations) override { config_.allowance = iterations; }

  std::unique_ptr<ConfiguredSolver<T>> for_adjoint(const LinearSystem<T>& adjoint) const override {
    if constexpr (is_mixed) {
      return nullptr;
    } else {
      if (config_.reduce || is_least_squares() || system_.M) return nullptr;
      MadePreconditioner<T> shared = operands_.preconditioner();
      if (!method_.needs_hermitian && (is_complex<T> || !M().as_scaling()))
        shared.M = Access::make<Operator<T>>(std::make_shared<AdjointPreconditioner<T>>(shared.M));
      const bool is_unchanged = system_.weights.statistics() == at_set_up_;
      auto solver = std::make_unique<ConfiguredSolverIn>(adjoint, config_, was_hermitian_, &shared);
      if (!is_unchanged) solver->at_set_up_ = {};
      if (setup_->factors) solver->setup_->factors->sign = std::conj(setup_->factors->sign);
      return solver;
    }
  }

  bool finds_singular() const override {
    return M().traits().magnification > 0 || std::isinf(operands_.hidden_condition());
  }

 private:
  using Inner = Native<InnerScalar>;

  static constexpr bool in_float = std::is_same_v<Real<T>, float>;
  static constexpr bool is_mixed = !std::is_same_v<T, InnerScalar>;

  bool is_least_squares() const { return operands_.adjoint() != nullptr; }
  const OperatorImpl<Inner>& M() const { return impl(operands_.preconditioner().M); }

  void follow_values(std::int64_t columns) {
    if (operands_.follow_values()) driver_.reset();
    follow_tolerances();
    reserve(columns);
    rule_ = stopping_rule();
  }

  void follow_tolerances() {
    const auto limits = [](auto& options) { return std::tie(options.rtol, options.atol, options.max_iterations); };
    if (limits(options_) == limits(system_.options)) return;
    if (setup_.use_count() > 1) setup_ = std::make_shared<Setup>(*setup_);  // earlier Results keep theirs
    limits(setup_->options) = limits(options_) = limits(system_.options);
    setup_->rtol = options_.rtol.value_or(default_rtol<T>);
    if (longest_cycle() > cycle_of_method_) driver_.reset();
  }

  void allocate(std::int64_t columns) {
    if (!driver_) make_method();
    driver_->reserve(columns);
  }

  /// GMRES keeps no more vectors than it can use.
  std::int64_t longest_cycle() const { return std::min(options_.restart, options_.max_iterations); }

  void make_method() {
    cycle_of_method_ = longest_cycle();
    const OperatorImpl<Inner>* const adjoint = is_least_squares() ? &operands_.adjoint()->matrix() : nullptr;
    inner_ = make_inner_solver<Inner>(
        {method_, operands_.A(), operands_.M(), adjoint, options_, operands_.weights().view().values});
    Problem<Native<T>> problem{impl(system_.A), nullptr, system_.projector.get(), system_.weights};
    if constexpr (!is_mixed) {
      problem.adjoint = adjoint;
      if (config_.reduce) inner_ = operands_.reduction()->around(std::move(inner_));
    }
    driver_ = make_driver(problem, *inner_);
  }

  ErrorRule rule_for_error() const {
    const RowWeights& rows = operands_.weights();
    if (!rows.exist()) return {.trusts_estimate = true};
    const bool is_unchanged = system_.weights.statistics() == at_set_up_;
    Provenance provenance = Provenance::other;
    if (is_unchanged && setup_->factors) provenance = Provenance::complete_factors;
    if (is_unchanged && config_.preconditioner == preconditioners::amg) provenance = Provenance::multigrid;
    const bool is_hermitian = method_.needs_hermitian || (was_hermitian_ && is_unchanged);
    ErrorRule rule = error_rule(spectrum_hints(rows.statistics(), rows.rows(), is_hermitian, rows.are_uneven()), M(),
                                provenance, operands_.hidden_condition());
    if (provenance == Provenance::complete_factors && !setup_->factors->in_float && rule.hidden_condition < 1e12) {
      rule.typical_gain = rule.hidden_condition * std::sqrt(rows.rows()) / rows.size();
      rule.most_gain = rule.typical_gain * std::sqrt(rows.rows());
    }
    return rule;
  }

  StoppingRule stopping_rule() const {
    const RowWeights& weights = system_.weights;
    const OperatorTraits of_M = M().traits();
    MethodNorm norm = operands_.scales_rows() ? MethodNorm::equilibrated : MethodNorm::plain;
    if (weights.exist() && method_.keeps_rows()) norm = MethodNorm::both;
    StoppingRule rule{.rtol = setup_->rtol,
                      .atol = options_.atol,
                      .max_iterations = options_.max_iterations,
                      .epsilon = epsilon<Inner>,
                      .epsilon_of_x = epsilon<T>,
                      .error_always_falls = method_.error_always_falls,
                      .is_direct = config_.is_direct(),
                      .keeps_history = options_.history,
                      .projects = system_.projector != nullptr,
                      .magnification = of_M.magnification,
                      .allowance = config_.allowance,
                      .is_mixed = is_mixed,
                      .inner_scale = norm == MethodNorm::equilibrated ? 1 : operands_.scale(),
                      .has_weights = weights.exist(),
                      .has_uneven_rows = weights.are_uneven(),
                      .norm = norm,
                      .error = rule_for_error(),
                      .first_column = system_.first_column};
    // A few cheap iterations more cost less than a second check and a restart.
    if (norm == MethodNorm::plain && !of_M.is_costly && !is_least_squares() && options_.atol == 0)
      rule.margin = std::max(std::pow(weights.spread(), -0.4), 0.5);
    if (!names_tolerance(options_)) rule.error.aim = error_aim(in_float);
    rule.error.products = method_.degree();
    if (!is_least_squares()) return rule;
    rule.error.uses_preconditioner = rule.error.trusts_estimate = false;
    // Frobenius's norm makes the test on the gradient lax, and beside the factors more steps cost little.
    const double norm_of_A = operands_.adjoint()->frobenius_norm();
    rule.gradient = {norm_of_A, weights.exist() ? weights.equilibrated_norm() : norm_of_A, weights.typical_weight(),
                     static_cast<double>(system_.A.cols()), config_.is_direct() ? 1e-4 : 1};
    return rule;
  }

  /// A's condition number, from the part that the preconditioner hides and the part that the method's pace shows.
  double condition_of(const Outcome& outcome) const {
    const auto iterations = static_cast<double>(outcome.iterations);
    double hidden = operands_.hidden_condition();
    if (iterations == 0) return hidden;
    // Damped factors of least squares need more than a few steps only if A has singular values below their damping.
    if (config_.is_direct() && outcome.normal_residual && iterations > 8) hidden *= iterations / factor::damping<T>();
    const double reached =
        std::min(outcome.relative_residual / outcome.first_residual, outcome.normal_residual.value_or(1));
    const double shown = condition_from_pace(iterations * method_.degree(), reached);
    return hidden * (method_.is_least_squares ? std::sqrt(shown) : shown);
  }

  void update_setup(std::int64_t columns) {
    setup_->has_inner_iteration = M().traits().is_variable;
    std::vector<std::string> warnings = operands_.warnings();
    const OperatorImpl<Inner>& A = operands_.matrix();
    const auto* shared = columns > 1 ? A.for_columns(std::min(columns, columns_a_pass)) : nullptr;
    const std::string_view format = (shared != nullptr ? *shared : A).name();
    const std::string_view runner = inner_->runner(columns);
    if (warnings == setup_->warnings && format == setup_->format && runner == setup_->runner) return;
    if (setup_.use_count() > 1) setup_ = std::make_shared<Setup>(*setup_);  // earlier Results keep theirs
    setup_->warnings = std::move(warnings);
    setup_->format = format;
    setup_->runner = runner;
  }

  const LinearSystem<T>& system_;
  SolverConfig config_;
  RowStatistics at_set_up_;  ///< they change with nearly any change in the values
  bool was_hermitian_;
  SolveOptions options_;
  Operands<T, InnerScalar> operands_;
  const MethodInfo& method_;  ///< the one that iterates, which for the direct solver is its refinement
  std::shared_ptr<Setup> setup_;
  std::unique_ptr<InnerSolver<Inner>> inner_;
  std::unique_ptr<Driver<Native<T>>> driver_;  ///< null until it is made for the present operands
  std::int64_t cycle_of_method_ = 0;
  StoppingRule rule_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<ConfiguredSolver<T>> ConfiguredSolver<T>::make(const LinearSystem<T>& system,
                                                               const SolverConfig& config, bool is_hermitian) {
  if constexpr (std::is_same_v<Real<T>, double>) {
    if (config.mixed_precision)
      return std::make_unique<ConfiguredSolverIn<T, InFloat<T>>>(system, config, is_hermitian);
  }
  return std::make_unique<ConfiguredSolverIn<T, T>>(system, config, is_hermitian);
}

#define KRYLITH_INSTANTIATE(T) template class ConfiguredSolver<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

#include "solvers/setup/configured_solver.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/instantiate.hpp"
#include "krylith/error.hpp"
#include "solvers/driver/driver.hpp"
#include "solvers/driver/error_rule.hpp"
#include "solvers/operands/adjoint.hpp"
#include "solvers/operands/agreed_preconditioner.hpp"
#include "solvers/operands/equilibration.hpp"
#include "solvers/operands/float_copy.hpp"
#include "solvers/operands/given_diagonal.hpp"
#include "solvers/operands/packing.hpp"
#include "solvers/operands/projected_preconditioner.hpp"
#include "solvers/operands/split_matrix.hpp"
#include "solvers/outcome/condition.hpp"
#include "solvers/outcome/setup.hpp"
#include "solvers/setup/options.hpp"
#include "solvers/setup/preconditioners.hpp"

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

/// The caller's preconditioner, or else the one that the options name.
template <Scalar T>
MadePreconditioner<T> preconditioner_for(const LinearSystem<T>& system, const SolveOptions& options,
                                         const factor::Limits& limits) {
  MadePreconditioner<T> made =
      system.M ? MadePreconditioner<T>{folded_if_diagonal(*system.M)} : make_preconditioner(system.A, options, limits);
  made.M = agreed_preconditioner(system.A, made.M);
  if (system.projector && impl(made.M).traits().is_costly)
    made.M = Access::make<Operator<T>>(std::make_shared<ProjectedPreconditioner<T>>(made.M, *system.projector));
  return made;
}

// The operands of a method: A and M as it sees them.

template <Scalar T>
struct PlainOperands {
  using Inner = T;

  PlainOperands(const LinearSystem<T>& system, const SolveOptions& options, const factor::Limits& limits)
      : adjoint(is_least_squares(options, {system.A.rows(), system.A.cols()}) ? std::make_unique<Adjoint<T>>(system.A)
                                                                              : nullptr),
        A(system.A),
        made(options.solver == "lsmr" && !system.M
                 ? MadePreconditioner<T>{adjoint->preconditioner(options.preconditioner == "jacobi")}
                 : preconditioner_for(system, options, limits)) {}

  double hidden_condition() const { return adjoint ? adjoint->spread() : impl(made.M).traits().hidden_condition; }
  const OperatorImpl<Native<T>>* adjoint_matrix() const { return adjoint ? &adjoint->matrix() : nullptr; }

  static double scale() { return 1; }
  double frobenius_norm() const { return adjoint ? adjoint->frobenius_norm() : 0; }

  void follow_values() {
    if (adjoint) adjoint->follow_values();
  }

  std::unique_ptr<Adjoint<T>> adjoint;
  Operator<T> A;
  MadePreconditioner<T> made;
};

template <Scalar T>
struct FloatOperands {
  using Inner = InFloat<T>;

  FloatOperands(const LinearSystem<T>& system, const SolveOptions& options, const factor::Limits& limits)
      : copy(system.A),
        A(copy.matrix()),
        made(system.M || system.projector ? adapted(preconditioner_for(system, options, limits))
                                          : make_preconditioner(A, options, limits)) {}

  MadePreconditioner<Inner> adapted(const MadePreconditioner<T>& wide) const { return {copy.adapt(wide.M), wide.amg}; }

  double hidden_condition() const { return impl(made.M).traits().hidden_condition; }
  static std::nullptr_t adjoint_matrix() { return nullptr; }

  double scale() const { return copy.scale(); }
  static double frobenius_norm() { return 0; }

  void follow_values() { copy.follow_values(); }

  FloatCopy<T> copy;
  Operator<Inner> A;
  MadePreconditioner<Inner> made;
};

template <Scalar T, class Operands>
class ConfiguredSolverIn final : public ConfiguredSolver<T> {
 public:
  using Inner = Native<typename Operands::Inner>;

  ConfiguredSolverIn(const LinearSystem<T>& system, const SolverConfig& config, bool is_hermitian)
      : system_(system),
        at_set_up_(system.weights.statistics()),
        was_hermitian_(is_hermitian),
        progress_test_(config.allowance),
        options_(config.applied_to(system.options)),
        operands_(system, options_, {config.most_multiplications}) {
    const bool is_direct = config.solver == "direct";
    setup_ = std::make_shared<Setup>(Setup{options_, is_direct ? "none" : std::string(M().name()), config.reason,
                                           operands_.made.amg, in_float, options_.rtol.value_or(default_rtol<T>)});
    if (is_direct) options_.solver = is_least_squares() ? "lsmr" : "fgmres";  // as its refinement
    if (M().traits().is_costly) options_.pack = false;
    const auto* split = SplitMatrix<Inner>::behind(operands_.A);
    in_place_of_A_ = split != nullptr ? split->for_method(options_, M()) : Packing<Inner>::of(operands_.A, options_);
    make_method(std::make_unique<Equilibration<Inner>>(A(), M()));
  }

  /// The work vectors come before a packed copy.
  void reserve(std::int64_t columns) override {
    try {
      driver_->reserve(columns);
    } catch (const OutOfMemory&) {
      if (!in_place_of_A_ || !in_place_of_A_->give_up()) throw;
      driver_->reserve(columns);
    }
  }

  Outcomes solve(const Dense<T>& b, Dense<T>& x, ProgressMonitor& monitor) override {
    operands_.follow_values();
    if (in_place_of_A_) in_place_of_A_->follow_values();
    if (!is_least_squares() && !equilibration_->follow_values(system_.weights, operands_.scale())) {
      make_method(std::make_unique<Equilibration<Inner>>(A(), M(), system_.weights, operands_.scale(),
                                                         needs_hermitian(options_.solver)));
      reserve(b.cols());
    }
    rule_ = stopping_rule();
    update_setup(b.cols());

    Outcomes outcomes(setup_, b.cols());
    for (std::int64_t j = 0;
         StoppingCriterion& criterion : driver_->solve(input(b), output(x), b.cols(), rule_, monitor)) {
      Outcome& outcome = outcomes[j++] = criterion.take_outcome();
      outcome.condition = estimate_condition(outcome, options_.solver, hidden_condition(outcome));
    }
    return outcomes;
  }

  Dense<T> current_x() override { return driver_->current_x(rule_); }

  void refresh() override {
    operands_.follow_values();
    operands_.made.M.refresh();
    if (!is_direct()) return;  // multigrid keeps the coarsening that suited the old values
    at_set_up_ = system_.weights.statistics();
    was_hermitian_ = false;
  }

  bool finds_singular() const override {
    return M().traits().magnification > 0 || std::isinf(operands_.hidden_condition());
  }

 private:
  static constexpr bool in_float = std::is_same_v<Real<T>, float>;

  bool is_least_squares() const { return operands_.adjoint_matrix() != nullptr; }
  bool is_direct() const { return setup_->options.solver == "direct"; }

  /// In place of any before, but only once nothing can fail.
  void make_method(std::unique_ptr<Equilibration<Inner>> operands) {
    const double* weights = system_.weights.view().values;
    auto solver =
        make_inner_solver<Inner>({operands->A(), operands->M(), operands_.adjoint_matrix(), options_, weights});
    driver_ = make_driver<Native<T>>(
        {impl(system_.A), operands_.adjoint_matrix(), system_.projector.get(), system_.weights}, *solver);
    inner_ = std::move(solver);
    equilibration_ = std::move(operands);
  }

  ErrorRule rule_for_error() const {
    const RowWeights& rows = system_.weights;
    if (!rows.exist()) return {.trusts_estimate = true};
    const bool is_unchanged = rows.statistics() == at_set_up_;
    Provenance provenance = Provenance::other;
    if (is_unchanged && is_direct()) provenance = Provenance::complete_factors;
    if (is_unchanged && options_.preconditioner == "amg") provenance = Provenance::multigrid;
    const bool is_hermitian = needs_hermitian(options_.solver) || (was_hermitian_ && is_unchanged);
    return error_rule(spectrum_hints(rows.statistics(), rows.rows(), is_hermitian, rows.are_uneven()), M(), provenance,
                      operands_.hidden_condition());
  }

  StoppingRule stopping_rule() const {
    const RowWeights& weights = system_.weights;
    MethodNorm norm = equilibration_->scales_rows() ? MethodNorm::equilibrated : MethodNorm::plain;
    if (weights.exist() && needs_hermitian(options_.solver)) norm = MethodNorm::both;
    StoppingRule rule{.rtol = setup_->rtol,
                      .atol = options_.atol,
                      .max_iterations = options_.max_iterations,
                      .epsilon = epsilon<Inner>,
                      .epsilon_of_x = epsilon<T>,
                      .error_always_falls = inner_->error_always_falls(),
                      .is_direct = is_direct(),
                      .keeps_history = options_.history,
                      .projects = system_.projector != nullptr,
                      .magnification = M().traits().magnification,
                      .allowance = progress_test_,
                      .is_mixed = !std::is_same_v<Inner, Native<T>>,
                      .inner_scale = norm == MethodNorm::equilibrated ? 1 : operands_.scale(),
                      .has_weights = weights.exist(),
                      .has_uneven_rows = weights.are_uneven(),
                      .norm = norm,
                      .error = rule_for_error()};
    // A few cheap iterations more cost less than a second check and a restart.
    if (norm == MethodNorm::plain && !M().traits().is_costly && !is_least_squares() && options_.atol == 0)
      rule.margin = std::max(std::pow(weights.spread(), -0.4), 0.5);
    if (!names_tolerance(options_)) rule.error.aim = error_aim(in_float);
    if (options_.solver == "bicgstab") rule.error.products = 2;
    if (!is_least_squares()) return rule;
    rule.error.uses_preconditioner = rule.error.trusts_estimate = false;
    // Frobenius's norm makes the test on the gradient lax, and beside the factors more steps cost little.
    rule.gradient = {operands_.frobenius_norm(), weights.equilibrated_norm(), weights.typical_weight(),
                     static_cast<double>(A().cols()), is_direct() ? 1e-4 : 1};
    return rule;
  }

  const OperatorImpl<Inner>& A() const { return in_place_of_A_ ? *in_place_of_A_ : impl(operands_.A); }
  const OperatorImpl<Inner>& M() const { return impl(operands_.made.M); }

  /// Damped factors of least squares need more than a few steps only if A has singular values below their damping.
  double hidden_condition(const Outcome& outcome) const {
    const bool is_below_damping = is_direct() && outcome.normal_residual && outcome.iterations > 8;
    return operands_.hidden_condition() *
           (is_below_damping ? static_cast<double>(outcome.iterations) / factor::damping<T>() : 1);
  }

  void update_setup(std::int64_t columns) {
    std::vector<std::string> warnings = M().traits().warnings;
    if (in_place_of_A_) std::ranges::move(in_place_of_A_->traits().warnings, std::back_inserter(warnings));
    const auto* shared = columns > 1 ? A().for_columns(std::min(columns, columns_a_pass)) : nullptr;
    const std::string_view format = (shared != nullptr ? *shared : A()).name();
    const std::string_view runner = inner_->runner(columns);
    if (warnings == setup_->warnings && format == setup_->format && runner == setup_->runner) return;
    if (setup_.use_count() > 1) setup_ = std::make_shared<Setup>(*setup_);  // earlier Results keep theirs
    setup_->warnings = std::move(warnings);
    setup_->format = format;
    setup_->runner = runner;
  }

  const LinearSystem<T>& system_;
  RowStatistics at_set_up_;  ///< they change with nearly any change in the values
  bool was_hermitian_;
  std::int64_t progress_test_;
  SolveOptions options_;
  Operands operands_;
  std::unique_ptr<MethodMatrix<Inner>> in_place_of_A_;
  std::unique_ptr<Equilibration<Inner>> equilibration_;
  std::unique_ptr<InnerSolver<Inner>> inner_;
  std::unique_ptr<Driver<Native<T>>> driver_;
  StoppingRule rule_;
  std::shared_ptr<Setup> setup_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<ConfiguredSolver<T>> ConfiguredSolver<T>::make(const LinearSystem<T>& system,
                                                               const SolverConfig& config, bool is_hermitian) {
  if constexpr (std::is_same_v<Real<T>, double>) {
    if (config.mixed_precision)
      return std::make_unique<ConfiguredSolverIn<T, FloatOperands<T>>>(system, config, is_hermitian);
  }
  return std::make_unique<ConfiguredSolverIn<T, PlainOperands<T>>>(system, config, is_hermitian);
}

#define KRYLITH_INSTANTIATE(T) template class ConfiguredSolver<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

#include "krylith/solver.hpp"

#include <atomic>
#include <limits>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/interruption.hpp"
#include "core/operator/contiguous.hpp"
#include "krylith/compose.hpp"
#include "krylith/detail/device_scope.hpp"
#include "krylith/error.hpp"
#include "solvers/automatic/automatic_solver.hpp"
#include "solvers/operands/equilibration_steps.hpp"
#include "solvers/outcome/diagnosis.hpp"

namespace krylith {
namespace {

using namespace detail;

template <class Impl>
Impl& present(const std::shared_ptr<Impl>& impl) {
  if (!impl) throw InvalidArgument("this solver has been moved from; use the one that it was moved to");
  return *impl;
}

/// Returns work(), or throws on every rank. The caller's callbacks find A's GPU current.
template <Scalar T, class Work>
auto working_on(const Operator<T>& A, const Work& work) {
  return impl(A).distribution().together([&] {
    const DeviceScope scope(A.executor().device());
    return work();
  });
}

/// Sole use of a solver, whose workspace a second solve would overwrite.
class Claim {
 public:
  explicit Claim(std::atomic_flag& busy) : busy_(busy) {
    if (busy.test_and_set())
      throw InvalidArgument("this solver is already at work, in a caller or another thread; make a second one");
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { busy_.clear(); }

 private:
  std::atomic_flag& busy_;
};

/// A z for a fixed random z. It changes with A's values, in however light a row.
template <Scalar T>
std::vector<T> fingerprint(const Operator<T>& A) {
  auto z = Array<Native<T>>::uninitialized(A.executor(), A.cols());
  auto y = Array<T>::uninitialized(A.executor(), A.rows());
  for_each(A.executor(), A.cols(), FillAtRandom<Native<T>>{0, z.data()});
  impl(A).for_solve()->multiply({.x = {z.data()}, .y = {as_native(y.data())}});
  return y.to_vector();
}

}  // namespace

template <Scalar T>
class Solver<T>::Impl final : public OperatorImpl<Native<T>> {
 public:
  Impl(const Operator<T>& A, const std::optional<Operator<T>>& M, const SolveOptions& options)
      : OperatorImpl<Native<T>>(A.executor(), A.cols(), A.rows()), system_(A, M, options), automatic_(system_) {
    if (factors()) factorised_ = fingerprint(system_.A);
  }

  const Operator<T>& matrix() const { return system_.A; }

  Result solve(const Dense<T>& b, Dense<T>& x) {
    const Claim claim(busy_);
    check_system({"A", system_.A.executor(), system_.A.rows(), system_.A.cols()}, {"x", x}, {"b", b});
    check_writable({"x", x});
    if (distribution().is_split())
      distribution().require_same({{"the number of right-hand sides", std::to_string(b.cols())}});
    system_.follow_values();
    Outcomes outcomes = system_.projector && b.cols() > 0 ? solve_singular(b, x) : automatic_.solve(b, x);
    if (std::string warning = warning_of_error(outcomes); !warning.empty()) warn(outcomes, std::move(warning));
    if (system_.weights.show_one_triangle() && system_.A.rows() == system_.A.cols()) {
      warn(outcomes,
           "A is triangular, and was solved so; if it is one stored triangle of a symmetric matrix, mirror it with the "
           "option mirror = symmetric, or --mirror symmetric");
    }
    return Access::make<Result>(std::move(outcomes));
  }

  Dense<T> current_x() { return automatic_.current_x(); }

  FactorSummary factor_summary() const {
    const ConfiguredSolver<T>* const configured = automatic_.settled();
    if (configured != nullptr && configured->factor_summary()) return *configured->factor_summary();
    throw InvalidArgument("this solver has no factors, since its set-up failed or was stopped; solve with it first");
  }

  void refresh() override {
    const Claim claim(busy_);
    system_.refresh();
    automatic_.refresh();
    adjoint_.reset();
    if (factors()) factorised_ = fingerprint(system_.A);
  }

  /// As a part of A the factors define the system, so they may not lag as a preconditioner's may.
  const OperatorImpl<Native<T>>* for_solve() const override {
    if (!factors()) return this;
    Impl& self = const_cast<Impl&>(*this);
    self.system_.follow_values();
    if (fingerprint(system_.A) != factorised_) self.refresh();
    return this;
  }

  std::string_view name() const override {
    return method_in(system_.options) != nullptr ? std::string_view(system_.options.solver) : "solver";
  }
  RowDistribution distribution() const override {
    return impl(system_.A).distribution().is_split() ? impl(system_.A).distribution()
                                                     : RowDistribution{.all_rows = this->rows()};
  }

  /// An iteration runs on the host's schedule, as a caller's function does.
  OperatorTraits traits() const override {
    if (const auto inverse = factors()) return impl(*inverse).traits();
    return {.calls_user = true, .is_variable = true, .is_costly = true};
  }

  void multiply(const Product<Native<T>>& product) const override {
    if (const auto inverse = factors()) return impl(*inverse).multiply(product);
    const Executor& exec = this->executor();
    multiply_contiguously(exec, this->rows(), this->cols(), product, [&](const Native<T>* b, Native<T>* x) {
      // Its work vectors are no part of its value as an operator.
      const_cast<Impl*>(this)->iterate(Dense<T>::view(exec, as_public(b), this->cols(), 1, {}, Validate::no),
                                       Dense<T>::view(exec, as_public(x), this->rows(), 1, {}, Validate::no));
    });
  }

  void multiply_adjoint(const Product<Native<T>>& product) const override {
    if (const auto inverse = factors()) return impl(*inverse).multiply_adjoint(product);
    if (!adjoint_) adjoint_ = make_adjoint();
    adjoint_->multiply(product);
  }

 private:
  /// Of a named direct solver, if applying them once is all that it takes.
  std::optional<Operator<T>> factors() const {
    const bool suffice =
        method_in(system_.options) == methods::direct && this->rows() == this->cols() && !system_.projector;
    return suffice && automatic_.settled() != nullptr ? automatic_.settled()->preconditioner() : std::nullopt;
  }

  void iterate(const Dense<T>& b, Dense<T> x) {
    ConfiguredSolver<T>* const configured = automatic_.settled();
    if (configured == nullptr) {
      fill(x, T{0});
      solve(b, x);
      return;
    }
    const Claim claim(busy_);
    system_.follow_values(/*is_inner=*/true);
    Projector<T>* const projector = system_.projector.get();
    if (projector != nullptr) projector->reserve(1);
    ProgressMonitor monitor(system_.options, system_.options.time_limit, impl(system_.A).distribution());
    configured->apply(projector != nullptr ? projector->consistent_part(b) : b, x, monitor);
    if (projector != nullptr) projector->project(x.data());
  }

  /// The same method on A^H, under the adjoint of the same preconditioner.
  std::unique_ptr<Impl> make_adjoint() const {
    const SolverConfig& config = automatic_.config();
    SolveOptions options = config.applied_to(system_.options);
    options.mirror = Mirror::none;
    options.mixed_precision = false;
    if (std::exchange(options.reduce, false)) options.solver = methods::gmres->name;
    std::optional<Operator<T>> M = system_.M;
    if (is_least_squares(config.method, {system_.A.rows(), system_.A.cols()})) {
      options.solver = methods::lsmr->name;
      M.reset();  // it is for A's other side
    } else if (!M) {
      if (automatic_.settled() != nullptr) M = automatic_.settled()->preconditioner();
      if (!M)
        M = config.is_direct() ? Solver(system_.A, {.solver = options.solver, .factor = options.factor})
                               : make_preconditioner(*config.preconditioner, system_.A, options, {}).M;
      if (config.is_direct()) options.solver = methods::fgmres->name;
    }
    options.preconditioner = name_of(M ? nullptr : preconditioners::none);
    return std::make_unique<Impl>(adjoint(system_.A), M ? std::optional(adjoint(*M)) : std::nullopt, options);
  }

  static void warn(Outcomes& outcomes, std::optional<std::string> warning) {
    if (warning) own_setup(outcomes).warnings.push_back(*std::move(warning));
  }

  Outcomes solve_singular(const Dense<T>& b, Dense<T>& x) {
    Projector<T>& projector = *system_.projector;
    projector.reserve(b.cols());
    // At every solve, since A's values may change without a refresh.
    std::optional<std::string> warning = projector.check_against(system_.A);
    Outcomes outcomes = automatic_.solve(projector.consistent_part(b), x);
    for (std::int64_t j = 0; j < b.cols(); ++j) outcomes[j].removed_fraction = projector.removed_fraction(j);
    warn(outcomes, std::move(warning));
    return outcomes;
  }

  LinearSystem<T> system_;
  AutomaticSolver<T> automatic_;
  mutable std::unique_ptr<Impl> adjoint_;  ///< made at the first need
  std::vector<T> factorised_;              ///< the fingerprint of what a direct solver's factors are of
  std::atomic_flag busy_;
};

template <Scalar T>
Solver<T>::Solver(std::shared_ptr<Impl> impl) : Operator<T>(impl), impl_(std::move(impl)) {}

template <Scalar T>
Solver<T>::Solver(std::string_view method, const Operator<T>& A, const std::optional<Operator<T>>& M,
                  SolveOptions options)
    : Solver(working_on(A, [&] {
        return std::make_shared<Impl>(A, M, settled_options(method_named(method), A, M, std::move(options)));
      })) {}

template <Scalar T>
Solver<T>::Solver(const Operator<T>& A, SolveOptions options) : Solver("auto", A, std::nullopt, std::move(options)) {}

template <Scalar T>
Solver<T>::Solver(const Operator<T>& A, const Operator<T>& M, SolveOptions options)
    : Solver("auto", A, M, std::move(options)) {}

template <Scalar T>
Result Solver<T>::solve(const Dense<T>& b, Dense<T> x) {
  return working_on(present(impl_).matrix(), [&] { return impl_->solve(b, x); });
}

template <Scalar T>
Dense<T> Solver<T>::current_x() {
  return present(impl_).current_x();
}

template <Scalar T>
FactorSummary Solver<T>::factor_summary() const {
  return present(impl_).factor_summary();
}

template <Scalar T>
void Solver<T>::refresh() {
  working_on(present(impl_).matrix(), [&] { impl_->refresh(); });
}

template <Scalar T>
Choice choose(const Operator<T>& A, SolveOptions options) {
  return working_on(A, [&] {
    options = settled_options<T>(nullptr, A, std::nullopt, std::move(options));
    const SolverConfig first = FallbackPlan(traits_of(whole_matrix(A, options.mirror)), options).first();
    return Choice{std::string(first.method->name), std::string(name_of(first.preconditioner)), first.reason};
  });
}

template <Scalar T>
Operator<T> make_preconditioner(const Operator<T>& A, SolveOptions options) {
  try {
    return working_on(A, [&] {
      if (takes_any_shape(method_in(options)))
        throw InvalidArgument("the solver " + options.solver + " takes no preconditioner that is made from A; drop it");
      if (options.mirror != Mirror::none)
        throw InvalidArgument("only a solver takes the option mirror; make the preconditioner from mirrored(A)");
      options = settled_options<T>(nullptr, A, std::nullopt, std::move(options));
      options.allow_direct = false;
      if (preconditioner_in(options) == nullptr) options.preconditioner = choose(A, options).preconditioner;
      ProgressMonitor monitor(options, std::numeric_limits<double>::infinity(), impl(A).distribution());
      monitor.begin_set_up();
      const Interruptible interruptible([&] { return monitor.interrupts(); });
      return detail::make_preconditioner(*preconditioner_in(options), A, options, {}).M;
    });
  } catch (const Interrupted&) {
    throw Cancelled("the set-up of " + options.preconditioner + " was cancelled");
  }
}

#define KRYLITH_INSTANTIATE(T)                              \
  template class Solver<T>;                                 \
  template Choice choose(const Operator<T>&, SolveOptions); \
  template Operator<T> make_preconditioner(const Operator<T>&, SolveOptions);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith

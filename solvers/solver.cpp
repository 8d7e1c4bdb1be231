#include "krylith/solver.hpp"

#include <atomic>
#include <limits>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/interruption.hpp"
#include "formats/conversion/mirror.hpp"
#include "krylith/detail/device_scope.hpp"
#include "krylith/error.hpp"
#include "solvers/automatic/automatic_solver.hpp"
#include "solvers/outcome/diagnosis.hpp"
#include "solvers/setup/options.hpp"
#include "solvers/setup/preconditioners.hpp"

namespace krylith {
namespace {

using namespace detail;

template <class Impl>
Impl& present(const std::unique_ptr<Impl>& impl) {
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

}  // namespace

template <Scalar T>
class Solver<T>::Impl {
 public:
  Impl(const Operator<T>& A, const std::optional<Operator<T>>& M, const SolveOptions& options)
      : whole_(options.mirror == Mirror::none ? std::nullopt : std::optional(MirroredCopy<T>(A, options.mirror))),
        system_{whole_ ? whole_->matrix() : A, M, options,
                options.null_space.empty() ? nullptr : std::make_unique<Projector<T>>(options.null_space, A),
                first_weights(whole_ ? whole_->matrix() : A, options)},
        ladder_(system_) {}

  RowDistribution distribution() const { return impl(system_.A).distribution(); }
  const Operator<T>& matrix() const { return system_.A; }

  Result solve(const Dense<T>& b, Dense<T>& x) {
    const Claim claim(busy_);
    check_system({"A", system_.A.executor(), system_.A.rows(), system_.A.cols()}, {"x", x}, {"b", b});
    check_writable({"x", x});
    if (distribution().is_split()) {
      distribution().require_same({{"the number of right-hand sides", std::to_string(b.cols())}});
      system_.A.refresh();  // it multiplies by copies of the caller's values
    }
    if (whole_) whole_->follow_values();
    system_.weights.follow_values(impl(system_.A));
    Outcomes outcomes = system_.projector && b.cols() > 0 ? solve_singular(b, x) : ladder_.solve(b, x);
    if (std::string warning = warning_of_error(outcomes); !warning.empty()) warn(outcomes, std::move(warning));
    if (system_.weights.show_one_triangle() && system_.A.rows() == system_.A.cols()) {
      warn(outcomes,
           "A is triangular, and was solved so; if it is one stored triangle of a symmetric matrix, mirror it with the "
           "option mirror = symmetric, or --mirror symmetric");
    }
    return Access::make<Result>(std::move(outcomes));
  }

  Dense<T> current_x() { return ladder_.current_x(); }

  void refresh() {
    const Claim claim(busy_);
    if (whole_) whole_->follow_values();
    system_.A.refresh();
    if (!names_tolerance(system_.options)) system_.weights.follow_values(impl(system_.A));
    ladder_.refresh();
  }

 private:
  /// Error control must know whether the values have changed since a preconditioner was made from them.
  static RowWeights first_weights(const Operator<T>& A, const SolveOptions& options) {
    RowWeights weights(impl(A));
    if (!names_tolerance(options)) weights.follow_values(impl(A));
    return weights;
  }

  static void warn(Outcomes& outcomes, std::optional<std::string> warning) {
    if (warning) own_setup(outcomes).warnings.push_back(*std::move(warning));
  }

  Outcomes solve_singular(const Dense<T>& b, Dense<T>& x) {
    Projector<T>& projector = *system_.projector;
    projector.reserve(b.cols());
    // At every solve, since A's values may change without a refresh.
    std::optional<std::string> warning = projector.check_against(system_.A);
    Outcomes outcomes = ladder_.solve(projector.consistent_part(b), x);
    for (std::int64_t j = 0; j < b.cols(); ++j) outcomes[j].removed_fraction = projector.removed_fraction(j);
    warn(outcomes, std::move(warning));
    return outcomes;
  }

  std::optional<MirroredCopy<T>> whole_;  ///< if A is one triangle of it
  LinearSystem<T> system_;
  AutomaticSolver<T> ladder_;
  std::atomic_flag busy_;
};

template <Scalar T>
Solver<T>::Solver(std::string_view method, const Operator<T>& A, const std::optional<Operator<T>>& M,
                  SolveOptions options)
    : impl_(working_on(
          A, [&] { return std::make_unique<Impl>(A, M, settled_options(method, A, M, std::move(options))); })) {}

template <Scalar T>
Solver<T>::Solver(const Operator<T>& A, SolveOptions options) : Solver("auto", A, std::nullopt, std::move(options)) {}

template <Scalar T>
Solver<T>::Solver(const Operator<T>& A, const Operator<T>& M, SolveOptions options)
    : Solver("auto", A, M, std::move(options)) {}

template <Scalar T>
Solver<T>::Solver(Solver&& other) noexcept = default;

template <Scalar T>
Solver<T>& Solver<T>::operator=(Solver&& other) noexcept = default;

template <Scalar T>
Solver<T>::~Solver() = default;

template <Scalar T>
Result Solver<T>::solve(const Dense<T>& b, Dense<T> x) {
  return working_on(present(impl_).matrix(), [&] { return impl_->solve(b, x); });
}

template <Scalar T>
Dense<T> Solver<T>::current_x() {
  return present(impl_).current_x();
}

template <Scalar T>
void Solver<T>::refresh() {
  working_on(present(impl_).matrix(), [&] { impl_->refresh(); });
}

template <Scalar T>
Choice choose(const Operator<T>& A, SolveOptions options) {
  return working_on(A, [&] {
    options = settled_options<T>("auto", A, std::nullopt, std::move(options));
    const SolverConfig first = FallbackPlan(traits_of(whole_matrix(A, options.mirror)), options).first();
    return Choice{first.solver, first.preconditioner, first.reason};
  });
}

template <Scalar T>
Operator<T> make_preconditioner(const Operator<T>& A, SolveOptions options) {
  try {
    return working_on(A, [&] {
      if (options.solver == "lsmr" || options.solver == "direct")
        throw InvalidArgument("the solver " + options.solver + " takes no preconditioner that is made from A; drop it");
      if (options.mirror != Mirror::none)
        throw InvalidArgument("only a solver takes the option mirror; make the preconditioner from mirrored(A)");
      options = settled_options<T>("auto", A, std::nullopt, std::move(options));
      if (options.preconditioner == "auto") options.preconditioner = choose(A, options).preconditioner;
      ProgressMonitor monitor(options, std::numeric_limits<double>::infinity(), impl(A).distribution());
      monitor.begin_set_up();
      const Interruptible interruptible([&] { return monitor.interrupts(); });
      return detail::make_preconditioner(A, options, {}).M;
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

#include "krylith/solver.hpp"

#include <fmt/format.h>

#include <atomic>
#include <limits>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/interruption.hpp"
#include "core/operator/conjugate.hpp"
#include "core/operator/contiguous.hpp"
#include "krylith/detail/device_scope.hpp"
#include "krylith/error.hpp"
#include "solvers/operands/equilibration_steps.hpp"
#include "solvers/outcome/diagnosis.hpp"
#include "solvers/sequence/system_solver.hpp"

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

template <Scalar T>
Dense<T> conjugated(const Dense<T>& x) {
  if constexpr (is_complex<T>) {
    auto y = Dense<T>::uninitialized(x.executor(), x.rows(), x.cols());
    for (std::int64_t j = 0; j < x.cols(); ++j)
      for_each(x.executor(), x.rows(), Conjugate<Native<T>>{{input(x).column(j), output(y).column(j)}});
    return y;
  } else {
    return x;
  }
}

/// A view of the real parts, or for 1 of the imaginary ones.
template <class R>
Dense<R> part_of(const Dense<std::complex<R>>& z, int part) {
  R* const numbers = const_cast<R*>(reinterpret_cast<const R*>(z.data()));
  return Dense<R>::view(z.executor(), numbers + (numbers != nullptr ? part : 0), z.rows(), z.cols(),
                        Strides{2 * z.strides().row, 2 * z.strides().col}, Validate::no);
}

template <class R>
Dense<R> half_of(Dense<R> both, int part) {
  const std::int64_t cols = both.cols() / 2;
  return Dense<R>::view(both.executor(), both.data() + part * cols * both.rows(), both.rows(), cols, {}, Validate::no);
}

/// A copy of the real parts, and then the imaginary ones.
template <class R>
Dense<R> side_by_side(const Dense<std::complex<R>>& z) {
  const auto both = Dense<R>::uninitialized(z.executor(), z.rows(), 2 * z.cols());
  for (int part = 0; part < 2; ++part) copy(part_of(z, part), half_of(both, part));
  return both;
}

}  // namespace

template <Scalar T>
class Solver<T>::Impl final : public OperatorImpl<Native<T>> {
 public:
  Impl(const Operator<T>& A, const std::optional<Operator<T>>& M, const SolveOptions& options)
      : OperatorImpl<Native<T>>(A.executor(), A.cols(), A.rows()), forward_(A, M, options) {
    if (factors()) factorised_ = fingerprint(matrix());
  }

  const Operator<T>& matrix() const { return forward_.system().A; }

  const SolveOptions& options() const { return forward_.system().options; }

  Factor shape(Op op) const {
    const Operator<T>& A = matrix();
    return op == Op::none ? Factor{"A", A.executor(), A.rows(), A.cols()}
                          : Factor{"A's transpose", A.executor(), A.cols(), A.rows()};
  }

  Result solve(const Dense<T>& b, Dense<T>& x, const Overrides& overrides) {
    const Claim claim(busy_);
    check_system(shape(overrides.transpose), {"x", x}, {"b", b});
    check_writable({"x", x});
    if (distribution().is_split()) {
      distribution().require_same(
          {{"the number of right-hand sides", std::to_string(b.cols())},
           {"the overrides", fmt::format("{} {} {} {}", overrides.rtol.value_or(-1), overrides.atol.value_or(-1),
                                         overrides.max_iterations.value_or(-1), overrides.transpose != Op::none)}});
    }
    latest_ = overrides.transpose == Op::none ? &forward_ : &adjoint();
    is_conjugated_ = is_complex<T> && overrides.transpose == Op::transpose;
    if (!is_conjugated_) return Access::make<Result>(latest_->solve(b, x, overrides));
    Dense<T> conjugate_of_x = conjugated(x);
    Outcomes outcomes = latest_->solve(conjugated(b), conjugate_of_x, overrides);
    copy(conjugated(conjugate_of_x), x);
    x.executor().synchronize();
    if (outcomes.setup->factors) own_setup(outcomes).factors->sign = std::conj(outcomes.setup->factors->sign);
    return Access::make<Result>(std::move(outcomes));
  }

  Dense<T> current_x() { return is_conjugated_ ? conjugated(latest_->current_x()) : latest_->current_x(); }

  FactorSummary factor_summary() const {
    const ConfiguredSolver<T>* const configured = forward_.automatic().settled();
    if (configured != nullptr && configured->factor_summary()) return *configured->factor_summary();
    throw InvalidArgument("this solver has no factors, since its set-up failed or was stopped; solve with it first");
  }

  void refresh() override { refresh(options().on_refresh); }

  /// As a part of A the factors define the system, so they may not lag as a preconditioner's may.
  const OperatorImpl<Native<T>>* for_solve() const override {
    if (!factors()) return this;
    Impl& self = const_cast<Impl&>(*this);
    self.forward_.follow_values();
    if (distribution().any(fingerprint(matrix()) != factorised_)) self.refresh(OnRefresh::renew);
    return this;
  }

  std::string_view name() const override {
    return method_in(options()) != nullptr ? std::string_view(options().solver) : "solver";
  }
  RowDistribution distribution() const override {
    return impl(matrix()).distribution().is_split() ? impl(matrix()).distribution()
                                                    : RowDistribution{.all_rows = this->rows()};
  }

  /// An iteration runs on the host's schedule, as a caller's function does.
  OperatorTraits traits() const override {
    if (const auto inverse = factors()) return impl(*inverse).traits();
    return {.calls_user = true, .is_variable = true, .is_costly = true};
  }

  void multiply(const Product<Native<T>>& product) const override {
    if (const auto inverse = factors()) return impl(*inverse).multiply(product);
    const_cast<Impl*>(this)->iterate(product, /*is_adjoint=*/false);
  }

  void multiply_adjoint(const Product<Native<T>>& product) const override {
    if (const auto inverse = factors()) return impl(*inverse).multiply_adjoint(product);
    const_cast<Impl*>(this)->iterate(product, /*is_adjoint=*/true);
  }

 private:
  SystemSolver<T>& adjoint() { return adjoint_ ? *adjoint_ : adjoint_.emplace(&forward_); }

  void refresh(OnRefresh action) {
    const Claim claim(busy_);
    forward_.refresh(action);
    if (factors() && action != OnRefresh::keep) factorised_ = fingerprint(matrix());
  }

  /// Of a named direct solver, if applying them once is all that it takes.
  std::optional<Operator<T>> factors() const {
    const bool suffice =
        method_in(options()) == methods::direct && this->rows() == this->cols() && !forward_.system().projector;
    const ConfiguredSolver<T>* const configured = forward_.automatic().settled();
    return suffice && configured != nullptr ? configured->preconditioner() : std::nullopt;
  }

  /// Its work vectors are no part of its value as an operator.
  void iterate(const Product<Native<T>>& product, bool is_adjoint) {
    const Claim claim(busy_);
    latest_ = is_adjoint ? &adjoint() : &forward_;
    is_conjugated_ = false;
    const Executor& exec = this->executor();
    const Operator<T>& A = latest_->system().A;
    multiply_contiguously(exec, A.cols(), A.rows(), product, [&](const Native<T>* b, Native<T>* x) {
      auto answer = Dense<T>::view(exec, as_public(x), A.cols(), 1, {}, Validate::no);
      latest_->apply(Dense<T>::view(exec, as_public(b), A.rows(), 1, {}, Validate::no), answer);
    });
  }

  SystemSolver<T> forward_;
  std::optional<SystemSolver<T>> adjoint_;  ///< made at the first need
  SystemSolver<T>* latest_ = &forward_;
  bool is_conjugated_ = false;  ///< the latest solve is with A^T, by way of A^H
  std::vector<T> factorised_;   ///< the fingerprint of what a direct solver's factors are of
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
Result Solver<T>::solve(const Dense<T>& b, Dense<T> x, const Overrides& overrides) {
  return working_on(present(impl_).matrix(), [&] { return impl_->solve(b, x, overrides); });
}

template <Scalar T>
Result Solver<T>::solve(const Sparse<T>& b, Dense<T> x, const Overrides& overrides) {
  const auto dense = Dense<T>::uninitialized(b.executor(), b.rows(), b.cols());
  const auto unit = Dense<T>::zeros(b.executor(), b.cols());
  for (std::int64_t j = 0; j < b.cols(); ++j) {
    fill(unit.transposed().column(j), T{1});
    b.apply(unit, dense.column(j));
    fill(unit.transposed().column(j), T{0});
  }
  return solve(dense, std::move(x), overrides);
}

template <Scalar T>
Result Solver<T>::solve(const Dense<std::complex<Real<T>>>& b, Dense<std::complex<Real<T>>> x,
                        const Overrides& overrides)
  requires(!is_complex<T>)
{
  check_system(present(impl_).shape(overrides.transpose), {"x", x}, {"b", b});
  check_writable({"x", x});
  // The two parts share the bound on the residual.
  Overrides for_parts = overrides;
  if (const double atol = overrides.atol.value_or(impl_->options().atol); atol > 0)
    for_parts.atol = atol / std::sqrt(2.0);
  const Dense<T> parts_of_x = side_by_side(x);
  Result result = solve(side_by_side(b), parts_of_x, for_parts);
  for (int part = 0; part < 2; ++part) copy(half_of(parts_of_x, part), part_of(x, part));
  x.executor().synchronize();
  return result;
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

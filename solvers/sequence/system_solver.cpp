#include "solvers/sequence/system_solver.hpp"

#include <tuple>

#include "algebra/canonical_rows.hpp"
#include "core/instantiate.hpp"
#include "formats/csr_impl.hpp"
#include "krylith/algebra.hpp"
#include "krylith/compose.hpp"
#include "krylith/error.hpp"
#include "solvers/outcome/diagnosis.hpp"

namespace krylith::detail {
namespace {

template <Scalar T>
int capacity_of_history(const LinearSystem<T>& system) {
  const OperatorImpl<Native<T>>& A = impl(system.A);
  if (is_least_squares(method_in(system.options), {A.rows(), A.cols()})) return 0;
  const bool is_default =
      method_in(system.options) == nullptr && A.entries() != nullptr && !A.distribution().is_split();
  return system.options.guess_history.value_or(is_default ? 8 : 0);
}

/// A matrix's is a matrix too, and so has its residuals checked as exactly.
template <Scalar T>
Operator<T> adjoint_matrix(const Operator<T>& A) {
  if (impl(A).distribution().is_split())
    throw InvalidArgument("a transposed solve doesn't run over several ranks; make a solver for the transposed matrix");
  if (!CanonicalRows<Native<T>>::takes(impl(A))) return adjoint(A);
  auto* const entries = dynamic_cast<const SparseImpl<Native<T>>*>(impl(A).entries());
  return conjugate_transposed(Access::make<Sparse<T>>(
      SparsePtr<Native<T>>(Access::shared_impl(A), const_cast<SparseImpl<Native<T>>*>(entries))));
}

template <Scalar T>
std::optional<Operator<T>> adjoint_preconditioner(const LinearSystem<T>& system) {
  const MethodInfo* const method = method_in(system.options);
  if (!system.M || is_least_squares(method, {system.A.rows(), system.A.cols()})) return std::nullopt;
  return method != nullptr && method->needs_hermitian ? *system.M : adjoint(*system.M);
}

template <Scalar T>
SolveOptions options_for_adjoint(const LinearSystem<T>& system) {
  SolveOptions options = system.options;
  options.mirror = Mirror::none;
  if (std::exchange(options.reduce, false)) options.solver = methods::gmres->name;
  return options;
}

/// Gives the options a solve's own limits while it lives.
class Overridden {
 public:
  Overridden(SolveOptions& options, const Overrides& overrides)
      : limits_(options.rtol, options.atol, options.max_iterations), before_(limits_) {
    if (overrides.rtol) options.rtol = overrides.rtol;
    if (overrides.atol) options.atol = *overrides.atol;
    if (overrides.max_iterations) options.max_iterations = *overrides.max_iterations;
  }
  Overridden(const Overridden&) = delete;
  Overridden& operator=(const Overridden&) = delete;
  ~Overridden() { limits_ = before_; }

  bool has_changed_any() const { return limits_ != before_; }

 private:
  std::tuple<std::optional<double>&, double&, std::int64_t&> limits_;
  std::tuple<std::optional<double>, double, std::int64_t> before_;
};

/// A GPU needs several passes' worth of a small system to be busy.
template <Scalar T>
std::int64_t columns_a_group(const Operator<T>& A) {
  const std::int64_t rows = std::max({impl(A).distribution().all_rows, A.cols(), std::int64_t{1}});
  return columns_a_pass * (A.executor().is_gpu() ? std::clamp<std::int64_t>((1 << 18) / rows, 1, 16) : 1);
}

template <Scalar T>
Dense<T> some_columns(const Dense<T>& b, std::int64_t first, std::int64_t count) {
  return Dense<T>::view(b.executor(), b.data() + first * b.strides().col, b.rows(), count, b.strides(), Validate::no);
}

template <Scalar T>
Dense<T> some_columns(Dense<T>& x, std::int64_t first, std::int64_t count) {
  return Dense<T>::view(x.executor(), x.data() + first * x.strides().col, x.rows(), count, x.strides(), Validate::no);
}

void warn(Outcomes& outcomes, std::optional<std::string> warning) {
  if (warning) own_setup(outcomes).warnings.push_back(*std::move(warning));
}

/// The outcomes of groups of columns as those of one solve. Its set-up is the last group's, or the first that failed.
class JoinedOutcomes {
 public:
  explicit JoinedOutcomes(std::int64_t columns) : all_(nullptr, columns) {}

  void append(Outcomes group) {
    const Setup& setup = *group.setup;
    const bool goes_on = !attempts_.empty() && attempts_.back().solver == setup.options.solver &&
                         attempts_.back().preconditioner == setup.preconditioner;
    if (!has_failed_) {
      all_.setup = group.setup;
      attempts_.insert(attempts_.end(), setup.attempts.begin(), setup.attempts.end());
      if (setup.attempts.empty() && !goes_on) attempts_.push_back(attempt_of(group));
    }
    has_failed_ |= group.summary().status() != Status::converged;
    for (std::int64_t j = 0; j < group.cols(); ++j) all_[done_++] = std::move(group[j]);
  }

  Outcomes finish() && {
    if (attempts_.size() > 1) own_setup(all_).attempts = std::move(attempts_);
    return std::move(all_);
  }

 private:
  Outcomes all_;
  std::int64_t done_ = 0;
  std::vector<Attempt> attempts_;
  bool has_failed_ = false;
};

}  // namespace

template <Scalar T>
SystemSolver<T>::SystemSolver(const Operator<T>& A, const std::optional<Operator<T>>& M, const SolveOptions& options)
    : system_(A, M, options), automatic_(std::in_place, system_), history_capacity_(capacity_of_history(system_)) {}

template <Scalar T>
SystemSolver<T>::SystemSolver(SystemSolver* forward)
    : forward_(forward),
      system_(adjoint_matrix(forward->system_.A), adjoint_preconditioner(forward->system_),
              options_for_adjoint(forward->system_)),
      history_capacity_(capacity_of_history(system_)) {}

template <Scalar T>
void SystemSolver<T>::follow_values(bool is_inner) {
  if (forward_ == nullptr) return system_.follow_values(is_inner);
  const std::int64_t generation = forward_->automatic_->generation();
  const bool is_outdated = !automatic_ || generation != forward_generation_;
  is_outdated ? forward_->system_.follow_values() : forward_->system_.follow_copies();
  if (const auto* copy = dynamic_cast<const CsrImpl<Native<T>, std::int32_t>*>(&impl(system_.A)))
    copy->derivation()->compute();
  system_.follow_values(is_inner);
  if (!is_outdated) return;
  if (automatic_ && automatic_->has_own_factors() && !forward_->automatic_->has_own_factors()) {
    automatic_->refresh(OnRefresh::renew);
  } else {
    automatic_.emplace(system_, &*forward_->automatic_);
  }
  forward_generation_ = generation;
}

template <Scalar T>
Outcomes SystemSolver<T>::solve(const Dense<T>& b, Dense<T>& x, const Overrides& overrides) {
  follow_values();
  const Overridden overridden(system_.options, overrides);
  if (overridden.has_changed_any()) check_options(system_.options);
  std::optional<std::string> of_null_space;
  if (system_.projector && b.cols() > 0) {
    system_.projector->reserve(1);
    // At every solve, since A's values may change without a refresh.
    of_null_space = system_.projector->check_against(system_.A);
  }
  automatic_->begin(/*ends_at_limit=*/overrides.max_iterations.has_value());
  system_.first_column = 0;
  all_of_x_ = nullptr;
  Outcomes outcomes = b.cols() > columns_a_pass ? solve_in_groups(b, x) : solve_group(b, x, b.cols());
  warn(outcomes, std::move(of_null_space));
  if (std::string warning = warning_of_error(outcomes); !warning.empty()) warn(outcomes, std::move(warning));
  if (system_.weights.show_one_triangle() && system_.A.rows() == system_.A.cols()) {
    warn(outcomes,
         "A is triangular, and was solved so; if it is one stored triangle of a symmetric matrix, mirror it with the "
         "option mirror = symmetric, or --mirror symmetric");
  }
  return outcomes;
}

template <Scalar T>
Outcomes SystemSolver<T>::solve_in_groups(const Dense<T>& b, Dense<T>& x) {
  all_of_x_ = &x;
  JoinedOutcomes joined(b.cols());
  for (std::int64_t first = 0, count = 0; first < b.cols(); first += count) {
    // An attempt that fails should do so on one column.
    count = automatic_->is_untried() ? 1 : std::min(columns_a_group(system_.A), b.cols() - first);
    system_.first_column = first;
    Dense<T> of_x = some_columns(x, first, count);
    joined.append(solve_group(some_columns(b, first, count), of_x, b.cols() - first));
  }
  return std::move(joined).finish();
}

template <Scalar T>
Outcomes SystemSolver<T>::solve_group(const Dense<T>& b, Dense<T>& x, std::int64_t ahead) {
  Projector<T>* const projector = b.cols() > 0 ? system_.projector.get() : nullptr;
  if (projector != nullptr) projector->reserve(b.cols());
  const Dense<T> consistent = projector != nullptr ? projector->consistent_part(b) : b;
  const bool is_alone = b.cols() == 1 && all_of_x_ == nullptr;
  Outcomes outcomes =
      is_alone && has_history() ? solve_from_history(consistent, x) : automatic_->solve(consistent, x, ahead);
  for (std::int64_t j = 0; j < b.cols() && projector != nullptr; ++j)
    outcomes[j].removed_fraction = projector->removed_fraction(j);
  return outcomes;
}

/// Factors gain nothing from a guess. A history that nobody asked for isn't worth a failure.
template <Scalar T>
bool SystemSolver<T>::has_history() {
  if (history_capacity_ == 0 || system_.options.max_iterations == 0) return false;
  if (automatic_->config().is_direct()) {
    history_.reset();
    return false;
  }
  try {
    if (!history_) history_.emplace(system_, history_capacity_);
  } catch (const OutOfMemory&) {
    if (system_.options.guess_history) throw;
    history_capacity_ = 0;
  }
  return history_.has_value();
}

template <Scalar T>
Outcomes SystemSolver<T>::solve_from_history(const Dense<T>& b, Dense<T>& x) {
  history_->improve(b, x);
  Outcomes outcomes = automatic_->solve(b, x, 1);
  if (const Outcome& outcome = outcomes[0]; outcome.status() == Status::converged && outcome.iterations > 0)
    history_->add(b, x, outcome.equilibrated_residual);
  return outcomes;
}

template <Scalar T>
void SystemSolver<T>::apply(const Dense<T>& b, Dense<T>& x) {
  follow_values(/*is_inner=*/true);
  ConfiguredSolver<T>* const configured = automatic_->settled();
  if (configured == nullptr) {
    fill(x, T{0});
    solve(b, x, {});
    return;
  }
  Projector<T>* const projector = system_.projector.get();
  if (projector != nullptr) projector->reserve(1);
  ProgressMonitor monitor(system_.options, system_.options.time_limit, impl(system_.A).distribution());
  configured->apply(projector != nullptr ? projector->consistent_part(b) : b, x, monitor);
  if (projector != nullptr) projector->project(x.data());
}

template <Scalar T>
Dense<T> SystemSolver<T>::current_x() {
  Dense<T> of_group = automatic_->current_x();
  if (all_of_x_ == nullptr) return of_group;
  Dense<T> x = all_of_x_->clone();
  copy(of_group, some_columns(x, system_.first_column, of_group.cols()));
  return x;
}

template <Scalar T>
void SystemSolver<T>::refresh(OnRefresh action) {
  system_.refresh();
  automatic_->refresh(action);
}

#define KRYLITH_INSTANTIATE(T) template class SystemSolver<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

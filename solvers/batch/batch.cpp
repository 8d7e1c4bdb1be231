#include "krylith/batch.hpp"

#include <fmt/format.h>

#include <limits>

#include "algebra/canonical_rows.hpp"
#include "core/checks.hpp"
#include "core/cpu/vector_width.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "krylith/detail/device_scope.hpp"
#include "krylith/solver.hpp"
#include "ordering/matching.hpp"
#include "solvers/batch/checked_solve.hpp"
#include "solvers/operands/equilibration_steps.hpp"
#include "solvers/outcome/diagnosis.hpp"
#include "solvers/setup/options.hpp"
#include "solvers/setup/preconditioners.hpp"

namespace krylith {
namespace detail::batch {
namespace {

template <class T, class Plan>
void solve_on_cpu(const Executor& exec, const Batch<T>& batch, const Plan& plan, std::int64_t systems) {
  const std::int64_t size = batch.work_size(plan);
  const std::int64_t at_once = std::max<std::int64_t>(16384 / size, 1);
  const auto threads = static_cast<int>(std::min<std::int64_t>(exec.threads(), ceil_div(systems, at_once)));
  auto work = Array<Wide<T>>::uninitialized(exec, threads * size);
  std::atomic<std::int64_t> next = 0;
  cpu::on_threads(threads, [&, all = work.data()](int thread, int /*threads*/) {
    for (std::int64_t first = 0; (first = next.fetch_add(at_once)) < systems;) {
      for (std::int64_t j = first; j < std::min(first + at_once, systems); ++j) {
        CheckedSolve<T, SoloGroup, Plan> system(batch, plan, j, all + thread * size);
        batch.findings[j] = cpu::vectorised<T>([&] { return system.solve(); });
      }
    }
  });
}

/// The systems of a batch, each as a matrix of its own.
template <Scalar T>
class Systems {
 public:
  Systems(const Sparse<T>& A, const Dense<T>& values)
      : rows_(A, "solve_batch"), values_(values.strides().row == 1 ? values : values.clone()) {}

  const CsrPattern32& pattern() const { return rows_.pattern(); }
  std::int64_t values_apart() const { return values_.strides().col; }

  SortedValues<Native<T>> values(std::int64_t j) const {
    SortedValues<Native<T>> sorted = rows_.values();
    sorted.values = input(values_).column(j).data;
    return sorted;
  }

  Array<T> values_in_order(std::int64_t j) const {
    const Dense<T> own = values_.column(j);
    return rows_.in_order(Array<T>::view(own.executor(), own.data(), own.rows(), Validate::no));
  }

  Csr<T> matrix(std::int64_t j) const { return csr_around(pattern(), values_in_order(j)); }

 private:
  CanonicalRows<Native<T>> rows_;
  Dense<T> values_;
};

/// The diagonal, unless the first system's has a zero. The others are then likely to need the same matching.
template <Scalar T>
factor::Permutation choose_pivots(const CsrPattern32& pattern, const std::vector<T>& values) {
  const auto n = static_cast<std::int32_t>(pattern.rows);
  const auto has_diagonal = [&](std::int32_t i) {
    const std::int32_t k = rows_of(pattern).find(i, i);
    return k >= 0 && values[k] != T{0};
  };
  factor::Permutation diagonal = factor::unpermuted(n);
  if (std::ranges::all_of(diagonal, has_diagonal)) return diagonal;
  const std::span<const std::int32_t> offsets = pattern.offsets;
  factor::HostRows<double> sizes{{{offsets.begin(), offsets.end()}, pattern.columns.to_vector()}};
  for (const T value : values) sizes.values.push_back(std::isfinite(std::abs(value)) ? std::abs(value) : 0);
  factor::Scales scales(n);
  factor::equilibrate(sizes, scales);
  const factor::Matching matching = factor::match(sizes, scales);
  return matching.unmatched.count == 0 ? matching.column_of_row : diagonal;
}

template <Scalar T, class Plan>
std::vector<Finding> solve_by(const Plan& plan, const Systems<T>& systems, const Dense<T>& b, Dense<T>& x,
                              const SolveOptions& options) {
  const Executor& exec = b.executor();
  auto findings = Array<Finding>::uninitialized(exec, b.cols());
  const Batch<Native<T>> batch{static_cast<std::int32_t>(b.rows()),
                               rows_of(systems.pattern()),
                               systems.values(0),
                               systems.values_apart(),
                               input(b),
                               output(x),
                               findings.data(),
                               options.rtol.value_or(default_rtol<T>),
                               options.atol,
                               names_tolerance(options) ? tolerated_error : error_aim(std::is_same_v<Real<T>, float>)};
  if constexpr (has_cuda) {
    if (exec.is_gpu()) solve_on_gpu(exec, batch, plan, b.cols());
  }
  if (!exec.is_gpu()) solve_on_cpu(exec, batch, plan, b.cols());
  return findings.to_vector();
}

/// With no tolerance named, two passes reach the floor that rounding sets, so no error can hide from the second.
template <template <class> class Method, Scalar T>
auto krylov_plan(std::int64_t order, const SolveOptions& options) {
  using W = Wide<Native<T>>;
  constexpr double half_the_digits = 1e-8;
  const Method<W> method(options, {order, order});
  const bool is_named = names_tolerance(options);
  return KrylovPlan<W, Method>{
      .method = method,
      .order = order,
      .vectors = method.vectors(),
      .has_jacobi = preconditioner_in(options) != preconditioners::none,
      .max_iterations = std::min(options.max_iterations, 100 + 20 * order),
      .first_gain = is_named ? std::clamp(options.rtol.value_or(default_rtol<T>) / 4, 1e-13, 0.1) : half_the_digits,
      .later_gain = is_named ? 1e-2 : half_the_digits};
}

/// Nothing, if the options or the size ask for what only a Solver does.
template <Scalar T>
std::vector<Finding> solve_together(const Systems<T>& systems, const Dense<T>& b, Dense<T>& x,
                                    const SolveOptions& options) {
  constexpr std::int64_t most_entries_to_iterate = 200'000;  // beyond it, one block of threads is too few
  if (b.cols() == 0 || b.rows() == 0 || b.rows() != x.rows()) return {};
  if (!options.null_space.empty() || options.mirror != Mirror::none || options.max_iterations == 0) return {};
  const MethodInfo* const method = method_in(options);
  const PreconditionerInfo* const preconditioner = preconditioner_in(options);
  const auto by = [&](const auto& plan) { return solve_by(plan, systems, b, x, options); };
  if (method == methods::direct || (method == nullptr && preconditioner == nullptr && options.allow_direct)) {
    const CsrPattern32 pattern = on_host(systems.pattern());
    const auto plan =
        EliminationPlan::make(pattern, choose_pivots(pattern, systems.values_in_order(0).to_vector()), b.executor());
    return plan ? by(plan->view()) : std::vector<Finding>{};
  }
  const bool is_diagonal =
      preconditioner == nullptr || preconditioner == preconditioners::none || preconditioner == preconditioners::jacobi;
  if (!is_diagonal || systems.pattern().nnz() > most_entries_to_iterate) return {};
  if (method == methods::cg) return by(krylov_plan<CgMethod, T>(b.rows(), options));
  if (method == methods::gmres) return by(krylov_plan<GmresMethod, T>(b.rows(), options));
  if (method == methods::bicgstab || method == nullptr) return by(krylov_plan<BicgstabMethod, T>(b.rows(), options));
  return {};
}

template <Scalar T>
bool is_all_finite(const T* numbers, std::int64_t count, const Executor& exec) {
  return std::isfinite(reduce(exec, count, MeasureVector<Native<T>>{as_native(numbers)}).value());
}

void append(BatchResult& all, Status status, double relative_residual, double error_estimate) {
  all.statuses.push_back(status);
  all.relative_residuals.push_back(relative_residual);
  all.error_estimates.push_back(error_estimate);
}

template <Scalar T>
void solve_apart(const Csr<T>& A, const Dense<T>& b, Dense<T> x, const SolveOptions& options, BatchResult& all) {
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  const auto keep_first = [system = all.statuses.size()](std::string& kept, const std::string& text) {
    if (kept.empty() && !text.empty()) kept = fmt::format("in system {}, counting from 0, {}", system, text);
  };
  ++all.solved_apart;
  fill(x, T{0});
  if (!is_all_finite(A.values().data(), A.nnz(), A.executor()) || !is_all_finite(b.data(), b.rows(), A.executor())) {
    keep_first(all.first_failure, "a value or an entry of b isn't finite");
    return append(all, Status::non_finite, unknown, unknown);
  }
  try {
    const Result result = solve<T>(A, b, x, options);
    if (!result.converged())
      keep_first(all.first_failure, fmt::format("{}: {}", to_string(result.status()), result.diagnosis()));
    keep_first(all.accuracy_warning, result.accuracy_warning());
    append(all, result.status(), result.relative_residual(), result.error_estimate());
  } catch (const InvalidArgument& refusal) {  // as of values that lack the given null space
    keep_first(all.first_failure, refusal.what());
    append(all, Status::breakdown, 1, unknown);
  }
}

}  // namespace
}  // namespace detail::batch

template <Scalar T>
BatchResult solve_batch(const Sparse<T>& A, const Dense<T>& values, const Dense<T>& b, Dense<T> x,
                        SolveOptions options) {
  using namespace detail;
  using namespace detail::batch;
  check_system({"A", A.executor(), A.rows(), A.cols()}, {"x", x}, {"b", b});
  check_writable({"x", x});
  check_same_executor("values", values.executor(), "A", A.executor());
  if (values.rows() != A.values().size() || values.cols() != b.cols()) {
    throw InvalidArgument(fmt::format("values is {} x {}, but must have A's {} values for each of b's {} columns",
                                      values.rows(), values.cols(), A.values().size(), b.cols()));
  }
  options = settled_options<T>(nullptr, A, std::nullopt, std::move(options));
  return with_host_memory("solving a batch", [&] {
    const DeviceScope scope(A.executor().device());
    const Systems<T> systems(A, values);
    std::vector<Finding> findings = solve_together(systems, b, x, options);
    findings.resize(b.cols());
    BatchResult all;
    for (std::int64_t j = 0; j < b.cols(); ++j) {
      if (!findings[j].has_converged) {
        solve_apart(systems.matrix(j), b.column(j).clone(), x.column(j), options, all);
        continue;
      }
      append(all, Status::converged, findings[j].relative_residual, findings[j].error_estimate);
    }
    A.executor().synchronize();
    return all;
  });
}

#define KRYLITH_INSTANTIATE(T) \
  template BatchResult solve_batch(const Sparse<T>&, const Dense<T>&, const Dense<T>&, Dense<T>, SolveOptions);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith

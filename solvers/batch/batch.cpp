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
#include "solvers/batch/small_lu.hpp"
#include "solvers/operands/equilibration_steps.hpp"
#include "solvers/outcome/diagnosis.hpp"
#include "solvers/setup/options.hpp"

namespace krylith {
namespace detail::batch {
namespace {

template <class T>
void solve_on_cpu(const Executor& exec, const Batch<T>& batch, std::int64_t systems) {
  const std::int64_t at_once = std::max<std::int64_t>(8192 / batch.slots_of_work(), 1);
  const auto threads = static_cast<int>(std::min<std::int64_t>(exec.threads(), ceil_div(systems, at_once)));
  auto work = Array<Slot<Wide<T>>>::uninitialized(exec, threads * batch.slots_of_work());
  std::atomic<std::int64_t> next = 0;
  cpu::on_threads(threads, [&, all = work.data()](int thread, int /*threads*/) {
    for (std::int64_t first = 0; (first = next.fetch_add(at_once)) < systems;) {
      cpu::vectorised<T>([&] {
        for (std::int64_t j = first; j < std::min(first + at_once, systems); ++j)
          batch.findings[j] = SmallLu<T, SoloGroup>(batch, j, all + thread * batch.slots_of_work()).solve();
      });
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

  Array<T> copy_of_values(std::int64_t j) const {
    auto copy = Array<T>::uninitialized(rows_.executor(), pattern().nnz());
    for_each(rows_.executor(), copy.size(), ReadValues<Native<T>>{values(j), as_native(copy.data())});
    return copy;
  }

  Csr<T> matrix(std::int64_t j) const { return csr_around(pattern(), copy_of_values(j)); }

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

/// Whether they leave the method to Krylith, and ask for nothing that only a Solver does.
bool allow_shared_lu(const SolveOptions& options) {
  const MethodInfo* const method = method_in(options);
  const bool may_factorise =
      method == methods::direct || (method == nullptr && preconditioner_in(options) == nullptr && options.allow_direct);
  return may_factorise && options.null_space.empty() && options.mirror == Mirror::none && options.max_iterations > 0;
}

template <Scalar T>
std::vector<Finding> solve_by_shared_lu(const Systems<T>& systems, const Dense<T>& b, Dense<T>& x,
                                        const SolveOptions& options) {
  const Executor& exec = b.executor();
  const CsrPattern32 pattern = on_host(systems.pattern());
  const std::optional<EliminationPlan> plan =
      EliminationPlan::make(pattern, choose_pivots(pattern, systems.copy_of_values(0).to_vector()), exec);
  if (!plan) return std::vector<Finding>(b.cols());
  auto findings = Array<Finding>::uninitialized(exec, b.cols());
  const Batch<Native<T>> batch{
      plan->view(),      rows_of(systems.pattern()),
      systems.values(0), systems.values_apart(),
      input(b),          output(x),
      findings.data(),   options.rtol.value_or(default_rtol<T>),
      options.atol,      names_tolerance(options) ? tolerated_error : error_aim(std::is_same_v<Real<T>, float>)};
  if constexpr (has_cuda) {
    if (exec.is_gpu()) solve_on_gpu(exec, batch, b.cols());
  }
  if (!exec.is_gpu()) solve_on_cpu(exec, batch, b.cols());
  return findings.to_vector();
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
    const bool shares = b.cols() > 0 && A.rows() == A.cols() && allow_shared_lu(options);
    const std::vector<Finding> findings =
        shares ? solve_by_shared_lu(systems, b, x, options) : std::vector<Finding>(b.cols());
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

#include "krylith/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <ostream>
#include <tuple>

#include "core/instantiate.hpp"
#include "core/interruption.hpp"
#include "core/listing.hpp"
#include "core/option_table.hpp"
#include "formats/conversion/mirror.hpp"
#include "krylith/detail/device_scope.hpp"
#include "krylith/error.hpp"
#include "krylith/solver.hpp"
#include "solvers/automatic/pairs.hpp"
#include "solvers/outcome/diagnosis.hpp"
#include "solvers/setup/options.hpp"

namespace krylith {
namespace detail {
namespace {

using Ranked = Comparison::Entry;

Attempt attempt_that_gave_x(const Result& result) {
  const std::vector<Attempt> all = result.attempts();
  std::string ending = all.back().ending;
  if (all.size() > 1)
    ending = fmt::format("{} after {} attempts", result.converged() ? "converged" : "failed", all.size());
  return {result.solver(),
          result.preconditioner(),
          result.options(),
          result.reason(),
          result.status(),
          false,
          result.iterations(),
          result.relative_residual(),
          ending,
          result.normal_residual(),
          result.history(),
          result.error_estimate()};
}

/// Runs the pairs in turn, each within its time limit.
class Comparer {
 public:
  /// Sets up with these options, calls `lap`, and solves.
  using Run = std::function<Result(const Pair&, const SolveOptions&, const std::function<void()>& lap)>;

  Comparer(const CompareOptions& options, std::vector<std::string> own, Run run)
      : options_(options), own_(std::move(own)), run_(std::move(run)) {}

  Comparison compare_all(const MatrixTraits& traits) {
    const auto own = static_cast<int>(own_.size());
    if (method_in(options_.solve) == nullptr && preconditioner_in(options_.solve) == nullptr) enter({});
    for (const Pair& pair : sensible_pairs(traits, false, own, options_.solve)) enter(pair);
    // Other preconditioners can be indefinite where A isn't.
    const auto shows_indefinite = [](const Ranked& entry) {
      return entry.status == Status::indefinite && is_diagonal(preconditioner_in(entry.options));
    };
    const bool is_indefinite = std::ranges::any_of(entries_, shows_indefinite);
    for (const Pair& pair : sensible_pairs(traits, is_indefinite, own, options_.solve)) enter(pair);

    std::ranges::sort(entries_, {}, [](const Ranked& entry) {
      const double residual = std::isnan(entry.relative_residual) ? HUGE_VAL : entry.relative_residual;
      return std::tuple(!entry.converged(), entry.converged() ? 0 : residual, entry.seconds());
    });
    return {std::move(entries_)};
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// A first run also loads kernels and fills caches, which only a long one doesn't notice.
  void enter(const Pair& pair) {
    if (is_cancelled_ || std::ranges::find(entered_, pair) != entered_.end()) return;
    entered_.push_back(pair);
    Ranked best = time(pair);
    double spent = best.seconds();
    for (int runs = 1; runs < 3 && best.converged() && spent < 1 && !is_cancelled_; ++runs) {
      Ranked again = time(pair);
      spent += again.seconds();
      if (again.converged() && again.seconds() < best.seconds()) best = std::move(again);
    }
    if (best.converged()) fastest_ = std::min(fastest_, best.seconds());
    entries_.push_back(std::move(best));
  }

  Ranked time(const Pair& pair) {
    const double limit = std::min(options_.time_limit, options_.solve.time_limit);
    const double allowed = std::min(limit, std::max(1.0, options_.patience * fastest_));
    start_ = Clock::now();
    SolveOptions options = options_for(pair);
    options.progress = [&](Progress progress) {
      progress.seconds = elapsed();
      tell_caller(pair, progress);
      return !is_cancelled_ && progress.seconds < allowed;
    };
    options.progress({.relative_residual = HUGE_VAL});

    Ranked entry = run(pair, options);
    if (callers_failure_) std::rethrow_exception(callers_failure_);
    entry.automatic = pair.method == nullptr;
    if (pair.own >= 0) entry.preconditioner = own_[pair.own];
    if (entry.status == Status::cancelled && !is_cancelled_) {
      entry.status = Status::time_limit;
      entry.cut_short = allowed < limit;
      entry.ending = entry.cut_short ? "fell far behind" : "reached the time limit";
    }
    return entry;
  }

  Ranked run(const Pair& pair, const SolveOptions& options) const {
    const auto unmade = [&](std::string obstacle) {
      return Ranked{unmade_attempt(options_for(pair), "", std::move(obstacle)), false, elapsed()};
    };
    try {
      double setup_seconds = 0;
      const Result result = run_(pair, options, [&] { setup_seconds = elapsed(); });
      const double solve_seconds = elapsed() - setup_seconds;
      return {attempt_that_gave_x(result), false, setup_seconds, solve_seconds, result.warnings()};
    } catch (const Interrupted&) {
      Ranked entry = unmade("was interrupted in its set-up");
      entry.status = Status::cancelled;
      return entry;
    } catch (const DeviceError&) {
      throw;
    } catch (const std::exception& error) {
      return unmade(std::string("could not be set up: ") + error.what());
    }
  }

  /// What the callback throws mustn't pass for a pair's own failure.
  void tell_caller(const Pair& pair, const Progress& progress) {
    const std::string_view preconditioner = pair.own >= 0 ? own_[pair.own] : name_of(pair.preconditioner);
    try {
      is_cancelled_ =
          is_cancelled_ || (options_.progress && !options_.progress(name_of(pair.method), preconditioner, progress));
    } catch (...) {
      callers_failure_ = std::current_exception();
      is_cancelled_ = true;
    }
  }

  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  SolveOptions options_for(const Pair& pair) const {
    SolveOptions options = options_.solve;
    options.solver = name_of(pair.method);
    options.preconditioner = name_of(pair.preconditioner);
    options.time_limit = HUGE_VAL;
    options.history = true;
    options.progress = nullptr;
    return options;
  }

  const CompareOptions& options_;
  std::vector<std::string> own_;  ///< the names of the caller's preconditioners
  Run run_;
  std::vector<Pair> entered_;
  std::vector<Ranked> entries_;
  Clock::time_point start_;
  std::exception_ptr callers_failure_;
  double fastest_ = HUGE_VAL;
  bool is_cancelled_ = false;
};

}  // namespace
}  // namespace detail

template <Scalar T>
Comparison compare(const Operator<T>& A, const Dense<T>& b, const std::vector<OwnPreconditioner<T>>& own,
                   const CompareOptions& options) {
  using namespace detail;
  if (impl(A).distribution().is_split()) throw InvalidArgument("compare runs in one process, but A is distributed");
  OptionRange{0}.require("time_limit", options.time_limit);
  OptionRange{1}.require("patience", options.patience);
  std::vector<std::string> names;
  for (const auto& [name, make] : own) {
    if (!make) throw InvalidArgument(fmt::format("the preconditioner \"{}\" has no function to make it", name));
    names.push_back(name);
  }
  const DeviceScope scope(A.executor().device());  // for the caller's functions
  const auto x = Dense<T>::zeros(A.executor(), A.cols(), b.cols());
  // Misuse would fail every pair alike, and is thrown here instead.
  settled_options<T>(nullptr, A, std::nullopt, options.solve);
  solve(A, b, x,
        {.solver = A.rows() == A.cols() ? "cg" : "lsmr",
         .preconditioner = "none",
         .max_iterations = 0,
         .pack = false,
         .null_space = options.solve.null_space,
         .mirror = options.solve.mirror});
  const Operator<T> whole = whole_matrix(A, options.solve.mirror);

  const auto run = [&](const Pair& pair, const SolveOptions& settings, const std::function<void()>& lap) {
    const auto make_own = [&] {
      const Interruptible interruptible([&] { return !settings.progress({.relative_residual = HUGE_VAL}); });
      return own[pair.own].make(whole);
    };
    const SolveOptions once = for_one_solve(settings, b.cols());
    Solver<T> solver = pair.own < 0 ? Solver<T>(A, once) : Solver<T>(A, make_own(), once);
    A.executor().synchronize();
    lap();
    fill(x, T{0});
    return solver.solve(b, x);
  };
  return Comparer(options, names, run).compare_all(traits_of(whole));
}

std::ostream& operator<<(std::ostream& stream, const Comparison& comparison) {
  std::size_t width = 14;
  for (const Comparison::Entry& entry : comparison.entries) width = std::max(width, entry.preconditioner.size());
  stream << fmt::format("rank  {:<8}  {:<{}}  {:>10}  {:>10}  {:>10}  {:>10}  {:>8}\n", "solver", "preconditioner",
                        width, "total ms", "set-up ms", "solve ms", "iterations", "residual");
  for (int rank = 0; const Comparison::Entry& entry : comparison.entries) {
    std::vector<std::string> remarks;
    if (entry.automatic) remarks.emplace_back("with no settings");
    if (entry.ending != to_string(Status::converged)) remarks.push_back(entry.ending);
    if (entry.normal_residual) remarks.push_back(fmt::format("normal residual {:.1e}", *entry.normal_residual));
    const std::string remark = detail::comma_separated(remarks);
    stream << fmt::format("{:>4}  {:<8}  {:<{}}  {:>10.2f}  {:>10.2f}  {:>10.2f}  {:>10}  {:>8}{}{}\n",
                          entry.converged() ? std::to_string(++rank) : "-", entry.solver, entry.preconditioner, width,
                          1e3 * entry.seconds(), 1e3 * entry.setup_seconds, 1e3 * entry.solve_seconds, entry.iterations,
                          !std::isnan(entry.relative_residual) ? fmt::format("{:.1e}", entry.relative_residual) : "-",
                          remark.empty() ? "" : "  ", remark);
  }
  return stream;
}

#define KRYLITH_INSTANTIATE(T)                                                                               \
  template Comparison compare(const Operator<T>&, const Dense<T>&, const std::vector<OwnPreconditioner<T>>&, \
                              const CompareOptions&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith

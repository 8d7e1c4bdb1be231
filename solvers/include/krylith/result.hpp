#pragma once

#include <cstdint>
#include <iosfwd>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "krylith/factor_summary.hpp"
#include "krylith/solve_options.hpp"

namespace krylith {

/// How a solve ended. After any of these x is finite, and the reported residual is x's own.
enum class Status {
  converged,        ///< x was checked, and is right: see SolveOptions
  iteration_limit,  ///< `max_iterations` was reached, or the automatic choice found the attempt too slow
  time_limit,       ///< `time_limit` was reached
  stagnated,        ///< the true residual stopped falling
  breakdown,        ///< the method would have divided by zero, and restarting didn't help
  indefinite,       ///< the method needs the matrix or the preconditioner to be definite, and it isn't
  non_finite,       ///< an infinity or a NaN arose
  cancelled,        ///< the progress callback asked to stop
};

/// The status as it is spelt above.
std::string_view to_string(Status status);

/// One try at a system, by one method with one preconditioner.
struct Attempt {
  std::string solver;
  std::string preconditioner;

  /// The caller's options with this attempt's choices named, and without `progress`.
  SolveOptions options;

  /// Why Krylith chose it. Empty if the caller did.
  std::string reason;

  /// None if it couldn't be set up.
  std::optional<Status> status = std::nullopt;

  /// Whether the automatic choice found it too slow. Its status is then `iteration_limit`.
  bool cut_short = false;

  std::int64_t iterations = 0;
  double relative_residual = std::numeric_limits<double>::quiet_NaN();

  /// How it ended, in a few words.
  std::string ending;

  /// For least squares.
  std::optional<double> normal_residual = std::nullopt;

  /// With `SolveOptions::history`: see `Result::history`.
  std::vector<double> history = {};

  /// See `Result::error_estimate`.
  double error_estimate = std::numeric_limits<double>::quiet_NaN();
};

namespace detail {

struct Setup;

/// How one right-hand side ended. Each part of a solver records what it has found, and only `status` concludes.
struct Ending {
  // From the stopping criterion.
  Status stop = Status::converged;
  bool rounding_limited = false;      ///< rounding keeps the residual above the tolerance
  bool is_too_slow = false;           ///< it was stopped before the iteration limit
  bool is_unverified = false;         ///< the method failed to bring the error down to the aim, or to show that
  bool misses_empty_row = false;      ///< b isn't zero where A has no entry
  bool is_upset_by_rounding = false;  ///< rounding alone has moved x far, as it does if A is singular

  // From a closer look at A, b and x.
  bool is_refuted = false;       ///< exact arithmetic finds a residual above the tolerance
  bool is_inconsistent = false;  ///< A's columns sum to zero, and b doesn't

  // From the other attempts.
  bool floor_is_doubted = false;  ///< rounding has upset one of them
  bool other_methods_failed = false;
  std::optional<Status> interruption = std::nullopt;

  Status status() const;
  bool abandoned() const { return is_too_slow && !is_inconsistent; }
  bool has_no_solution() const { return misses_empty_row || is_inconsistent; }
};

struct Outcome : Ending {
  std::int64_t iterations = 0;
  double first_residual = 0;
  double relative_residual = 0;
  double equilibrated_residual = 0;
  double main_residual = 0;  ///< the one of those two that suits the method
  std::optional<double> normal_residual = std::nullopt;
  double error_estimate = 0;
  long double norm_of_x = 0;
  long double norm_of_b = 0;
  long double equilibrated_norm_of_b = 0;
  double removed_fraction = 0;
  double condition = 1;
  std::vector<double> history = {};
};

class Outcomes {
 public:
  Outcomes(std::shared_ptr<const Setup> shared, std::int64_t cols);

  std::int64_t cols() const { return cols_; }
  Outcome& operator[](std::int64_t j) { return j == 0 ? first_ : others_[j - 1]; }
  const Outcome& operator[](std::int64_t j) const { return j == 0 ? first_ : others_[j - 1]; }

  /// Or 0 if there is none.
  std::int64_t first_failure() const;

  /// That one's ending, with the worst figures of all.
  Outcome summary() const;

  /// The largest residual after each iteration.
  std::vector<double> history() const;

  std::shared_ptr<const Setup> setup;

 private:
  std::int64_t cols_;
  Outcome first_;  // held apart, so that a solve for one right-hand side allocates nothing
  std::vector<Outcome> others_;
};

}  // namespace detail

/// What a solve did. With several right-hand sides the accessors sum them up, and `column` gives each one's own.
class Result {
 public:
  /// Whether every right-hand side converged.
  bool converged() const;

  /// The status of the first right-hand side that didn't converge, if any.
  Status status() const;

  /// The most iterations that a right-hand side took, in the attempt that gave its x.
  std::int64_t iterations() const;

  /// The largest |b - Ax| / |b|, computed from the x that was returned. 0 for b = 0.
  double relative_residual() const;

  /// The largest estimate of |x - x*| / |x|, where x* is the exact solution, or the nearest of many. If a tolerance was
  /// named, it is only what the iterations have shown, and may be far too low for an ill-conditioned A.
  double error_estimate() const;

  /// For least squares, the largest |A^H r| / (|A|_F |r|) with r = b - Ax. That too has converged at rtol.
  std::optional<double> normal_residual() const;

  /// A's condition number, roughly: from the preconditioner and the pace of the method, at no further cost. It may be
  /// off by orders of magnitude, and is infinite if a factorisation has found A singular.
  double condition_estimate() const;

  /// The largest |part of b in `SolveOptions::null_space`| / |b|. The residuals are those of b without that part.
  double removed_fraction() const;

  /// With `SolveOptions::history`, the largest relative residual after 0, 1, 2, ... iterations: the true one where it
  /// was checked, and the method's estimate in between.
  std::vector<double> history() const;

  /// The number of right-hand sides, and the result for one of them.
  std::int64_t cols() const;
  Result column(std::int64_t j) const;

  /// What ran: for instance "cg", "jacobi", and one of the runners "cpu", "stream" and "one-kernel".
  const std::string& solver() const;
  const std::string& preconditioner() const;
  const std::string& runner() const;

  /// The `name()` of what the method multiplied by: A's own, or "packed".
  const std::string& format() const;

  /// Why that method was chosen, if Krylith chose it. Otherwise empty.
  const std::string& reason() const;

  /// Every attempt, in order. Each began from the guess.
  std::vector<Attempt> attempts() const;

  /// Those of the attempt that gave x. With them, a solver goes straight there.
  const SolveOptions& options() const;

  /// If the solver set AMG up itself: what the hierarchy came to.
  const std::optional<AmgSummary>& amg_summary() const;

  /// If the solver made complete factors of A itself: what they came to.
  const std::optional<FactorSummary>& factor_summary() const;

  /// Why the solve failed, and what to try. Empty if it converged.
  std::string diagnosis() const;

  /// Why the solve counts as converged, if its residual is above the default tolerance. Otherwise empty.
  std::string note() const;

  const std::vector<std::string>& warnings() const;

  /// The one among the warnings that says that x has converged, but may have a large error. Otherwise empty.
  std::string accuracy_warning() const;

 private:
  friend struct detail::Access;
  explicit Result(detail::Outcomes outcomes);

  detail::Outcomes outcomes_;
};

/// The outcome in one line, followed by the part removed, the attempts, the diagnosis and the warnings, if any.
std::ostream& operator<<(std::ostream& stream, const Result& result);
std::ostream& operator<<(std::ostream& stream, const Attempt& attempt);
std::ostream& operator<<(std::ostream& stream, Status status);

}  // namespace krylith

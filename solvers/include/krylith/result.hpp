#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "krylith/scalar.hpp"

namespace krylith {

/// How a solve ended. After any of these x is finite, and the reported residual is x's own.
enum class Status {
  converged,        ///< the true residual was computed, and is small enough
  iteration_limit,  ///< `max_iterations` was reached
  time_limit,       ///< `time_limit` was reached
  stagnated,        ///< the true residual stopped falling
  breakdown,        ///< the method would have divided by zero, and restarting didn't help
  indefinite,       ///< CG found that the matrix or the preconditioner isn't definite
  non_finite,       ///< an infinity or a NaN arose
  cancelled,        ///< the progress callback asked to stop
};

/// The status as it is spelt above.
std::string_view to_string(Status status);

namespace detail {

struct Setup;

/// How one right-hand side ended.
struct Outcome {
  Status status = Status::converged;
  std::int64_t iterations = 0;
  double relative_residual = 0;
  bool rounding_limited = false;
  std::vector<double> history;
  double removed_fraction = 0;
};

}  // namespace detail

/// What a solve did. With several right-hand sides the accessors sum them up, and `column` gives each one's own.
class Result {
 public:
  /// Whether every right-hand side converged.
  bool converged() const;

  /// The status of the first right-hand side that didn't converge, if any.
  Status status() const;

  /// The most iterations that a right-hand side took.
  std::int64_t iterations() const;

  /// The largest |b - Ax| / |b|, computed from the x that was returned. 0 for b = 0.
  double relative_residual() const;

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

  /// Why the solve failed, and what to try. Empty if it converged.
  std::string diagnosis() const;

  const std::vector<std::string>& warnings() const;

 private:
  friend struct detail::Access;
  friend std::ostream& operator<<(std::ostream& stream, const Result& result);
  Result(std::shared_ptr<const detail::Setup> setup, std::int64_t cols, detail::Outcome first,
         std::vector<detail::Outcome> others);

  const detail::Outcome& outcome(std::int64_t j) const;
  std::int64_t first_failure() const;

  std::shared_ptr<const detail::Setup> setup_;
  std::int64_t cols_;
  detail::Outcome first_;  // held apart, so that a solve for one right-hand side allocates nothing
  std::vector<detail::Outcome> others_;
};

/// The outcome in one line, followed by the part removed, the reason, the diagnosis and the warnings, if any.
std::ostream& operator<<(std::ostream& stream, const Result& result);
std::ostream& operator<<(std::ostream& stream, Status status);

}  // namespace krylith

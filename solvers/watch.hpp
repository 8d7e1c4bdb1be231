#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <span>

#include "krylith/solve_options.hpp"
#include "solvers/attempt.hpp"

namespace krylith::detail {

/// Keeps one solve's time, and reports its progress to the caller.
class Watch {
 public:
  explicit Watch(const SolveOptions& options) : options_(options) {}

  /// Why the solve should end early, if it should.
  std::optional<Status> interruption() const { return interruption_; }

  void report(std::span<const Attempt> attempts) {
    Progress progress{.seconds = std::chrono::duration<double>(Clock::now() - start_).count()};
    for (const Attempt& attempt : attempts) {
      progress.iterations = std::max(progress.iterations, attempt.iterations());
      if (!attempt.done()) progress.relative_residual = std::max(progress.relative_residual, attempt.estimate());
    }
    if (progress.seconds >= options_.time_limit) interruption_ = Status::time_limit;
    if (options_.progress && !options_.progress(progress)) interruption_ = Status::cancelled;
  }

 private:
  using Clock = std::chrono::steady_clock;

  const SolveOptions& options_;
  Clock::time_point start_ = Clock::now();
  std::optional<Status> interruption_;
};

}  // namespace krylith::detail

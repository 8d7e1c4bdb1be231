#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <limits>
#include <optional>
#include <span>

#include "core/interruption.hpp"
#include "core/ranks/row_distribution.hpp"
#include "krylith/solve_options.hpp"
#include "solvers/driver/stopping_criterion.hpp"

namespace krylith::detail {

/// Keeps one solve's time, over all its attempts, and reports its progress to the caller.
class ProgressMonitor {
 public:
  ProgressMonitor(const SolveOptions& options, double time_limit, const RowDistribution& distribution = {})
      : options_(options), time_limit_(time_limit), distribution_(distribution) {}

  /// Why the solve should end early, if it should.
  std::optional<Status> interruption() const { return interruption_; }

  void interrupt(Status reason) { interruption_ = reason; }

  /// The last attempt's figures say nothing of the next.
  void begin_set_up() { progress_ = {.relative_residual = std::numeric_limits<double>::infinity()}; }

  void end_attempt(std::int64_t iterations) { earlier_iterations_ += iterations; }

  void report(std::span<const StoppingCriterion> criteria) {
    if (!options_.progress && std::isinf(time_limit_)) return agree();
    progress_ = {};
    for (const StoppingCriterion& criterion : criteria) {
      progress_.iterations = std::max(progress_.iterations, criterion.iterations());
      if (!criterion.done()) progress_.relative_residual = std::max(progress_.relative_residual, criterion.estimate());
    }
    const Raised reporting(is_reporting_);
    interrupts();
    agree();
  }

  /// One rank's interruption becomes that of all.
  void agree() {
    const auto votes = [&](Status status) { return interruption_ == status ? 1.0 : 0.0; };
    const auto [too_late, cancelled] =
        distribution_.total(std::array{votes(Status::time_limit), votes(Status::cancelled)});
    if (too_late > 0) interruption_ = Status::time_limit;
    if (cancelled > 0) interruption_ = Status::cancelled;
  }

  /// Whether the caller is being told of a batch of iterations.
  bool is_reporting() const { return is_reporting_; }

  /// Looks at the clock and asks the caller, as during a long set-up.
  bool interrupts() {
    progress_.seconds = std::chrono::duration<double>(Clock::now() - start_).count();
    progress_.factorised = noted_progress();
    progress_.earlier_iterations = earlier_iterations_;
    if (progress_.seconds >= time_limit_) interruption_ = Status::time_limit;
    // In a set-up ranks would call at different moments, and a callback that talks to the others would hang.
    const bool asks = options_.progress && (is_reporting_ || !distribution_.is_split());
    if (asks && !options_.progress(progress_)) interruption_ = Status::cancelled;
    return interruption_.has_value();
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// Lowers the flag again, even if the callback throws.
  struct Raised {
    explicit Raised(bool& its_flag) : flag(its_flag) { flag = true; }
    ~Raised() { flag = false; }
    bool& flag;
  };

  const SolveOptions& options_;
  double time_limit_;
  RowDistribution distribution_;
  Clock::time_point start_ = Clock::now();
  Progress progress_;
  std::int64_t earlier_iterations_ = 0;
  std::optional<Status> interruption_;
  bool is_reporting_ = false;
};

}  // namespace krylith::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace krylith::detail {

/// Notices early that a method is too slow. At checkpoints, each twice as far as the last, it extends the latest rate
/// of progress to the goal. It counts iterations and not seconds, so it always decides alike.
class SlowProgressTest {
 public:
  /// `allowance` is the most iterations that may still seem to lie ahead, or 0 for any number. It starts from this
  /// residual, after so many iterations.
  SlowProgressTest(std::int64_t allowance, std::int64_t iterations, long double residual)
      : allowance_(allowance),
        start_(iterations),
        checkpoint_(allowance > 0 ? iterations + std::clamp<std::int64_t>(allowance / 2, 1, 1000)
                                  : std::numeric_limits<std::int64_t>::max()),
        checked_at_(iterations),
        lowest_(residual),
        lowest_before_(residual) {}

  std::int64_t checkpoint() const { return checkpoint_; }
  bool has_run_out() const { return has_run_out_; }

  /// `goal()` is the residual to reach. Only a checkpoint asks for it.
  template <class Goal>
  void follow(std::int64_t iterations, long double residual, const Goal& goal) {
    lowest_ = std::min(lowest_, residual);
    if (iterations < checkpoint_) return;
    const long double rate = std::log(lowest_before_ / lowest_) / static_cast<long double>(iterations - checked_at_);
    // Near the goal, a recurrence that has drifted from the true residual hides the progress.
    has_run_out_ = std::log(std::max(lowest_ / goal(), 1.01L)) > rate * static_cast<long double>(allowance_);
    lowest_before_ = lowest_;
    checked_at_ = iterations;
    checkpoint_ = 2 * iterations - start_;
  }

 private:
  std::int64_t allowance_;
  std::int64_t start_;
  std::int64_t checkpoint_;
  std::int64_t checked_at_;
  long double lowest_;
  long double lowest_before_;
  bool has_run_out_ = false;
};

}  // namespace krylith::detail

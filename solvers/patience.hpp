#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace krylith::detail {

/// Notices early that a method is too slow. At checkpoints, each twice as far as the last, it extends the latest rate
/// of progress to the goal. It counts iterations and not seconds, so it always decides alike.
class Patience {
 public:
  /// `allowance` is the most iterations that may still seem to lie ahead, or 0 for any number.
  explicit Patience(std::int64_t allowance)
      : allowance_(allowance),
        checkpoint_(allowance > 0 ? std::clamp<std::int64_t>(allowance / 2, 1, 1000)
                                  : std::numeric_limits<std::int64_t>::max()) {}

  std::int64_t checkpoint() const { return checkpoint_; }
  bool has_run_out() const { return has_run_out_; }

  /// `excess` is a residual over the goal. The first is the guess's.
  void follow(std::int64_t iterations, double excess) {
    lowest_ = std::min(lowest_, excess);
    if (iterations == 0) lowest_before_ = lowest_;
    if (iterations < checkpoint_) return;
    const double rate = std::log(lowest_before_ / lowest_) / static_cast<double>(iterations - checked_at_);
    // Near the goal, a recurrence that has drifted from the true residual hides the progress.
    has_run_out_ = std::log(std::max(lowest_, 1.01)) > rate * static_cast<double>(allowance_);
    lowest_before_ = lowest_;
    checked_at_ = iterations;
    checkpoint_ = 2 * iterations;
  }

 private:
  std::int64_t allowance_;
  std::int64_t checkpoint_;
  std::int64_t checked_at_ = 0;
  double lowest_ = std::numeric_limits<double>::infinity();
  double lowest_before_ = lowest_;
  bool has_run_out_ = false;
};

}  // namespace krylith::detail

#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

namespace krylith::detail::cpu {

/// How many threads a team may have. A loop ends only when all its threads have run, and they spin meanwhile, so one
/// that shares its core can cost every loop a time slice. The team therefore gives up as many threads as it lacks
/// cores, and later tries more again: the less often, the more often that has failed.
class ThreadLimit {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr Clock::duration first_pause = std::chrono::milliseconds(16);
  static constexpr Clock::duration longest_pause = std::chrono::seconds(1);

  /// A larger team that has all its cores for this long has succeeded.
  static constexpr Clock::duration trial = std::chrono::milliseconds(50);

  /// A failed try costs a few time slices, so none is made on a full machine. But the process may have cores of its
  /// own there, so that holds only for the longest pause.
  int team_size(int wanted, Clock::time_point now, bool (*is_machine_full)()) {
    if (wanted > limit_ && now >= next_growth_) {
      if (now < last_shortage_ + longest_pause && is_machine_full()) {
        next_growth_ = now + first_pause;
      } else {
        limit_ *= 2;
        next_growth_ = trial_end_ = now + trial;
      }
    }
    return std::min(wanted, limit_);
  }

  /// A team of `threads` has lacked `cores`, which may be a fraction.
  void note_shortage(int threads, double cores, Clock::time_point now) {
    // By half at most, since a brief stall can hold up every thread.
    limit_ = std::max(threads - static_cast<int>(std::ceil(cores)), (threads + 1) / 2);
    pause_ = now < trial_end_ ? std::min(4 * pause_, longest_pause) : first_pause;
    next_growth_ = now + pause_;
    last_shortage_ = now;
  }

 private:
  int limit_ = std::numeric_limits<int>::max();
  Clock::duration pause_ = first_pause;
  Clock::time_point last_shortage_;
  Clock::time_point next_growth_;
  Clock::time_point trial_end_;
};

}  // namespace krylith::detail::cpu

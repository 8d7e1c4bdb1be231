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

  static constexpr Clock::duration first_pause = std::chrono::milliseconds(4);
  static constexpr Clock::duration longest_pause = std::chrono::seconds(1);

  /// A new or larger team that has all its cores for this long has succeeded.
  static constexpr Clock::duration trial = std::chrono::milliseconds(30);

  int team_size(int wanted, Clock::time_point now, bool (*is_machine_full)()) {
    if (trial_end_ == Clock::time_point()) trial_end_ = now + trial;
    if (wanted > limit_ && now >= next_growth_) {
      if (now < caution_end_ && is_machine_full()) {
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
    const bool has_failed_trial = now < trial_end_;
    if (!has_failed_trial) pause_ = first_pause;
    next_growth_ = now + pause_;
    if (!has_failed_trial) return;
    pause_ = std::min(4 * pause_, longest_pause);
    // A failed trial costs a few time slices, so the next waits longer if the machine is full. But not for ever: the
    // other work may have a low priority, or cores that this process can't use.
    caution_end_ = now + std::min(8 * pause_, longest_pause);
  }

 private:
  int limit_ = std::numeric_limits<int>::max();
  Clock::duration pause_ = first_pause;  ///< after the next failed trial
  Clock::time_point next_growth_;
  Clock::time_point trial_end_;
  Clock::time_point caution_end_;
};

}  // namespace krylith::detail::cpu

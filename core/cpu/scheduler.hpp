#pragma once

#include <chrono>

// What Linux tells of the competition for cores. Each call takes some microseconds, and gives zeros if it won't tell.

namespace krylith::detail::cpu {

struct SchedulerTimes {
  std::chrono::nanoseconds running{};
  std::chrono::nanoseconds queued{};  ///< ready to run, but without a core
};

/// Of this thread, since it last asked.
SchedulerTimes recent_scheduler_times();

/// The threads on the whole machine that are running or queued at this moment.
int runnable_threads();

}  // namespace krylith::detail::cpu

#pragma once

#include <cstdint>
#include <functional>

namespace krylith::detail {

struct AllocationCount {
  std::int64_t calls = 0;
  std::int64_t bytes = 0;
};

/// All that executors have allocated in this process so far, freed or not. Tests hold solvers to their promises with
/// it.
AllocationCount allocation_count();

/// The most that executors hold at once during `work`, beyond what they held before. One caller at a time.
std::int64_t peak_bytes_of(const std::function<void()>& work);

}  // namespace krylith::detail

#pragma once

#include <cstdint>

namespace krylith::detail {

struct AllocationCount {
  std::int64_t calls = 0;
  std::int64_t bytes = 0;
};

/// All that executors have allocated in this process so far, freed or not. Tests hold solvers to their promises with
/// it.
AllocationCount allocation_count();

}  // namespace krylith::detail

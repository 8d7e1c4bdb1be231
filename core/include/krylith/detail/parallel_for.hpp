#pragma once

#include <cstdint>
#include <functional>

#include "krylith/executor.hpp"

namespace krylith::detail {

/// Calls task(i) for each i in [0, count), on the executor's threads as they come free, and passes on what one throws.
/// It is compiled into the library, so that the code in our headers needs no OpenMP in the user's build.
void parallel_for(const Executor& exec, std::int64_t count, const std::function<void(std::int64_t)>& task);

}  // namespace krylith::detail

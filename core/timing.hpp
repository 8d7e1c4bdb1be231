#pragma once

#include <functional>

#include "krylith/executor.hpp"

namespace krylith::detail {

/// The median time of `work` once it is warm. `reset` runs before each repeat, and isn't timed.
double median_seconds(const Executor& exec, const std::function<void()>& work, const std::function<void()>& reset);

/// The same for work that only enqueues. It is timed many times in a row, so that waiting for it counts for nothing.
double median_seconds_back_to_back(const Executor& exec, const std::function<void()>& work);

}  // namespace krylith::detail

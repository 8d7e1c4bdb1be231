#pragma once

#include <functional>

#include "platform.hpp"

namespace bench {

/// The median time of `work` once it is warm. `reset` runs before each repeat, and isn't timed.
double median_seconds(const Platform& platform, const std::function<void()>& work, const std::function<void()>& reset);

/// The same for work that only enqueues. It is timed many times in a row, so that waiting for it counts for nothing.
double median_seconds_back_to_back(const Platform& platform, const std::function<void()>& work);

/// Bytes read plus bytes written a second, in a copy too large for the cache.
double copy_bandwidth(const Platform& platform, const kl::Executor& exec);

}  // namespace bench

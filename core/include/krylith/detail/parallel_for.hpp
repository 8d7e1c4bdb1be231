#pragma once

#include <cstdint>
#include <functional>

#include "krylith/executor.hpp"

namespace krylith::detail {

/// Calls task(i) for each i in [0, count), on the executor's threads as they come free, and passes on what one throws.
/// It is compiled into the library, so that the code in our headers needs no OpenMP in the user's build.
void parallel_for(const Executor& exec, std::int64_t count, const std::function<void(std::int64_t)>& task);

/// Lets a forked child run loops, where it would wait for ever for its parent's threads. From now on a fork first ends
/// OpenMP's idle threads, so only a front end that owns its process may call this, and once.
void prepare_threads_for_forks();

}  // namespace krylith::detail

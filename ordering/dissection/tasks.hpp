#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "core/portable.hpp"
#include "krylith/executor.hpp"

namespace krylith::detail::dissection {

/// One team of threads for a whole recursion. Near its root there are few tasks, and idle threads help with their
/// loops. Further down each thread has a task of its own, and runs the loops alone.
class Tasks {
 public:
  /// Runs `first` and all that it spawns, and passes on the first exception.
  static void run(const Executor& exec, const std::function<void(Tasks&)>& first);

  /// Larger tasks start first.
  void spawn(std::int64_t size, std::function<void()> task);

  /// Calls body(i) for each i in [0, count), and returns when all have ended.
  void for_each(int count, const std::function<void(int)>& body);

  /// Calls body(begin, end) on ranges that cover [0, size). `work` is about the number of edges that all will visit.
  template <class Body>
  void for_ranges(std::int32_t size, std::int64_t work, const Body& body) {
    const std::int64_t count = std::min<std::int64_t>(work >> 15, 256);
    if (count < 2) return body(0, size);
    const auto bound = [&](int range) { return static_cast<std::int32_t>(std::int64_t{size} * range / count); };
    for_each(static_cast<int>(count), [&](int range) { body(bound(range), bound(range + 1)); });
  }

  /// Throws if the caller has interrupted the work, or if any task has failed.
  void checkpoint() const;

 private:
  struct Loop;

  void work() noexcept;
  bool help_with_a_loop();
  bool run_a_task();
  void take_part(Loop& loop);
  void wait(int& idle_turns);

  /// Keeps what `action` throws.
  template <class Action>
  void attempt(const Action& action);

  std::mutex mutex_;
  std::vector<Loop*> loops_;  ///< that have items left
  std::multimap<std::int64_t, std::function<void()>, std::greater<>> waiting_;
  std::atomic<int> offers_ = 0;      ///< the sum of those two sizes, which idle threads watch
  std::atomic<int> unfinished_ = 0;  ///< tasks
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace krylith::detail::dissection

#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <numeric>
#include <vector>

#include "krylith/executor.hpp"

namespace krylith::detail {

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

  /// Calls body(first, last) on ranges that cover [0, size), none empty unless that is. `work` is about the number of
  /// edges that all will visit.
  template <class Body>
  void for_ranges(std::int32_t size, std::int64_t work, const Body& body) {
    const int count = ranges_for(size, work);
    if (count < 2) return body(0, size);
    for_each(count, [&](int r) { body(start_of(r, count, size), start_of(r + 1, count, size)); });
  }

  /// A prefix sum over [0, size), of which it returns the total. measure(first, last) is a range's sum, and
  /// fill(first, last, before) gets the sum before the range and returns that after it.
  template <class Measure, class Fill>
  std::int64_t scan(std::int32_t size, const Measure& measure, const Fill& fill) {
    if (!would_share(size)) return fill(0, size, std::int64_t{0});
    const int count = ranges_for(size, work_per_vertex * size);
    std::vector<std::int64_t> sums(count + 1);
    for_each(count, [&](int r) { sums[r + 1] = measure(start_of(r, count, size), start_of(r + 1, count, size)); });
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    for_each(count, [&](int r) { fill(start_of(r, count, size), start_of(r + 1, count, size), sums[r]); });
    return sums.back();
  }

  /// Calls body(i) for each i in [0, size), where each is a few reads and writes.
  template <class Body>
  void for_vertices(std::int32_t size, const Body& body) {
    for_ranges(size, work_per_vertex * size, [&](std::int32_t first, std::int32_t last) {
      const Body own = body;  // which no store can alias
      for (std::int32_t i = first; i < last; ++i) own(i);
    });
  }

  /// Whether such a loop would get help now. It may only choose between ways to the same result.
  bool would_share(std::int32_t size) const { return size >= 1 << 15 && unfinished_ < threads_; }

  /// Throws if the caller has interrupted the work, or if any task has failed.
  void checkpoint() const;

 private:
  struct Loop;

  static constexpr std::int64_t work_per_vertex = 4;

  static int ranges_for(std::int32_t size, std::int64_t work) {
    return static_cast<int>(std::min<std::int64_t>({work >> 15, size, 256}));
  }

  static std::int32_t start_of(int range, int ranges, std::int32_t size) {
    return static_cast<std::int32_t>(std::int64_t{size} * range / ranges);
  }

  void work() noexcept;
  bool help_with_a_loop();
  bool run_a_task();
  void take_part(Loop& loop);
  void wait(int& idle_turns);

  /// Keeps what `action` throws.
  template <class Action>
  void attempt(const Action& action);

  std::atomic<int> threads_ = 1;
  std::mutex mutex_;
  std::vector<Loop*> loops_;  ///< that have items left
  std::multimap<std::int64_t, std::function<void()>, std::greater<>> waiting_;
  std::atomic<int> offers_ = 0;      ///< the sum of those two sizes, which idle threads watch
  std::atomic<int> unfinished_ = 0;  ///< tasks
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace krylith::detail

#include "core/cpu/tasks.hpp"

#include <chrono>
#include <thread>
#include <utility>

#include "core/cpu/threads.hpp"
#include "core/interruption.hpp"

namespace krylith::detail {
namespace {

/// Unwinds a task after another has failed.
struct Abandoned {};

}  // namespace

struct Tasks::Loop {
  const std::function<void(int)>& body;
  int count;
  std::atomic<int> next = 0;
  std::atomic<int> helpers = 0;
};

template <class Action>
void Tasks::attempt(const Action& action) {
  try {
    checkpoint();
    action();
  } catch (...) {
    if (!has_failed_.exchange(true)) failure_ = std::current_exception();
  }
}

void Tasks::run(const Executor& exec, const std::function<void(Tasks&)>& first) {
  Tasks tasks;
  tasks.spawn(0, [&] { first(tasks); });
  cpu::on_threads(exec.threads(), [&](int /*thread*/, int threads) {
    tasks.threads_ = threads;
    tasks.work();
  });
  if (tasks.failure_) std::rethrow_exception(tasks.failure_);
}

void Tasks::spawn(std::int64_t size, std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  waiting_.emplace(size, std::move(task));
  ++unfinished_;
  ++offers_;
}

void Tasks::for_each(int count, const std::function<void(int)>& body) {
  Loop loop{body, count};
  {
    const std::lock_guard lock(mutex_);
    loops_.push_back(&loop);
    ++offers_;
  }
  take_part(loop);
  for (int idle_turns = 0; loop.helpers > 0;) wait(idle_turns);
  if (has_failed_) throw Abandoned{};
}

void Tasks::checkpoint() const {
  if (has_failed_) throw Abandoned{};
  interruption_point();  // which does nothing on any thread but the caller's
}

void Tasks::work() noexcept {
  for (int idle_turns = 0; unfinished_ > 0 && !has_failed_;) {
    if (offers_ > 0 && (help_with_a_loop() || run_a_task())) {
      idle_turns = 0;
    } else {
      wait(idle_turns);
    }
  }
}

bool Tasks::help_with_a_loop() {
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || loops_.empty() || !waiting_.empty()) return false;
  Loop& loop = *loops_.front();
  ++loop.helpers;
  lock.unlock();
  take_part(loop);
  --loop.helpers;
  return true;
}

bool Tasks::run_a_task() {
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || waiting_.empty()) return false;
  const auto task = waiting_.extract(waiting_.begin());
  --offers_;
  lock.unlock();
  attempt(task.mapped());
  --unfinished_;
  return true;
}

void Tasks::take_part(Loop& loop) {
  int i = loop.next++;
  for (; i < loop.count; i = loop.next++) attempt([&] { loop.body(i); });
  // The first to come too late withdraws the loop. If that is a helper, the loop's owner is still waiting for it.
  if (i > loop.count) return;
  const std::lock_guard lock(mutex_);
  std::erase(loops_, &loop);
  --offers_;
}

// Loops follow one another within microseconds, which is less than it takes to wake a thread.
void Tasks::wait(int& idle_turns) {
  constexpr int turns_awake = 1024;
  if (++idle_turns < turns_awake) return std::this_thread::yield();
  attempt([] { std::this_thread::sleep_for(std::chrono::microseconds(100)); });
}

}  // namespace krylith::detail

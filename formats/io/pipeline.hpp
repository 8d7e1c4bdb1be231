#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>

#include "krylith/detail/parallel_for.hpp"

namespace krylith::detail {

/// Passes pieces through three stages, until `fetch` returns false. Only `work` runs on several at once: the others
/// take them one at a time and in order, so neither the result nor the error that is thrown depends on the threads.
/// Each thread has one Piece, which it uses again and again.
template <class Piece, class Fetch, class Work, class Commit>
void run_pipeline(const Executor& exec, const Fetch& fetch, const Work& work, const Commit& commit) {
  std::mutex fetching;
  std::mutex committing;
  std::condition_variable turn_has_passed;
  std::int64_t fetched = 0;
  std::int64_t committed = 0;
  std::atomic<bool> is_over = false;
  std::exception_ptr first_failure;

  const auto attempt = [&](std::exception_ptr& failure, const auto& stage) {
    try {
      if (!failure) stage();
    } catch (...) {
      failure = std::current_exception();
      is_over = true;
    }
  };
  parallel_for(exec, exec.threads(), [&](std::int64_t /*thread*/) {
    for (Piece piece;;) {
      std::exception_ptr failure;
      std::unique_lock lock(fetching);
      bool has_piece = false;
      attempt(failure, [&] { has_piece = !is_over && fetch(piece); });
      if (!has_piece) is_over = true;
      if (!has_piece && !failure) return;
      const std::int64_t turn = fetched++;
      lock.unlock();

      attempt(failure, [&] { work(piece); });

      lock = std::unique_lock(committing);
      turn_has_passed.wait(lock, [&] { return committed == turn; });
      if (!first_failure) first_failure = failure;
      attempt(first_failure, [&] { commit(piece); });
      ++committed;
      turn_has_passed.notify_all();
    }
  });
  if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace krylith::detail

#pragma once

#include <functional>
#include <vector>

#include "krylith/executor.hpp"

namespace krylith::detail {

/// Each stage is given the number of a slot, below `slots`.
void run_pipeline(const Executor& exec, int slots, const std::function<bool(int)>& fetch,
                  const std::function<void(int)>& work, const std::function<void(int)>& commit);

/// Passes pieces through three stages, until `fetch` returns false. Only `work` runs on several at once: the others
/// take them one at a time and in order, so neither the result nor the error that is thrown depends on the threads.
/// A few Pieces are used again and again.
template <class Piece, class Fetch, class Work, class Commit>
void run_pipeline(const Executor& exec, const Fetch& fetch, const Work& work, const Commit& commit) {
  struct alignas(128) Slot {  // so that threads share no cache line
    Piece piece;
  };
  const int count = 4 * exec.threads();
  std::vector<Slot> slots(count);
  run_pipeline(
      exec, count, [&](int k) { return fetch(slots[k].piece); }, [&](int k) { work(slots[k].piece); },
      [&](int k) { commit(slots[k].piece); });
}

}  // namespace krylith::detail

#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "krylith/detail/parallel_for.hpp"

namespace krylith::detail {

/// Passes pieces through three stages, until `fetch` returns false. Only `work` runs on several at once: the others
/// take them one at a time and in order, so neither the result nor the error that is thrown depends on the threads.
/// A few Pieces are used again and again.
///
/// A thread that finishes out of turn leaves its piece for another to commit, and goes on: waking a thread that waited
/// for its turn can take as long as a piece. Only the stages allocate, as a failure between them would lose a turn.
template <class Piece>
class Pipeline {
 public:
  Pipeline(std::function<bool(Piece&)> fetch, std::function<void(Piece&)> work,
           std::function<void(const Piece&)> commit)
      : fetch_(std::move(fetch)), work_(std::move(work)), commit_(std::move(commit)) {}

  void run(const Executor& exec) && {
    std::vector<Slot> slots(4 * static_cast<std::size_t>(exec.threads()));
    for (Slot& slot : slots) idle_.push_back(&slot.piece);
    waiting_.resize(slots.size());
    // The tasks that no thread is free for find nothing left.
    parallel_for(exec, std::ssize(slots), [&](std::int64_t /*task*/) {
      while (std::optional<Job> job = fetch_next()) {
        attempt(job->failure, [&] { work_(*job->piece); });
        hand_in(*job);
      }
    });
    if (first_failure_) std::rethrow_exception(first_failure_);
  }

 private:
  struct alignas(128) Slot {  // so that threads share no cache line
    Piece piece;
  };

  struct Job {
    std::int64_t turn;
    Piece* piece;
    std::exception_ptr failure = nullptr;
  };

  std::optional<Job> fetch_next() {
    const std::lock_guard fetching(fetch_mutex_);
    std::unique_lock lock(mutex_);
    has_changed_.wait(lock, [&] { return is_over_ || !idle_.empty(); });
    if (is_over_) return std::nullopt;
    Job job{fetched_++, idle_.back()};
    idle_.pop_back();
    lock.unlock();

    bool has_piece = true;
    attempt(job.failure, [&] { has_piece = fetch_(*job.piece); });
    if (has_piece) return job;
    end();
    return std::nullopt;
  }

  /// Whoever takes a job out of `waiting_` is alone in committing until it has moved `committed_` on.
  void hand_in(const Job& finished) {
    std::unique_lock lock(mutex_);
    place_of(finished.turn) = finished;
    while (const std::optional<Job> job = std::exchange(place_of(committed_), std::nullopt)) {
      lock.unlock();
      if (!first_failure_) first_failure_ = job->failure;
      attempt(first_failure_, [&] { commit_(*job->piece); });
      lock.lock();
      ++committed_;
      idle_.push_back(job->piece);
      has_changed_.notify_one();
    }
  }

  /// No more turns are under way than there are slots.
  std::optional<Job>& place_of(std::int64_t turn) { return waiting_[turn % waiting_.size()]; }

  template <class Stage>
  void attempt(std::exception_ptr& failure, const Stage& stage) {
    try {
      if (!failure) stage();
    } catch (...) {
      failure = std::current_exception();
      end();
    }
  }

  void end() {
    const std::lock_guard lock(mutex_);
    is_over_ = true;
    has_changed_.notify_one();
  }

  std::function<bool(Piece&)> fetch_;
  std::function<void(Piece&)> work_;
  std::function<void(const Piece&)> commit_;
  std::exception_ptr first_failure_;
  std::mutex fetch_mutex_;

  std::mutex mutex_;  ///< for the rest
  std::condition_variable has_changed_;
  std::vector<Piece*> idle_;
  std::vector<std::optional<Job>> waiting_;
  std::int64_t fetched_ = 0;
  std::int64_t committed_ = 0;
  bool is_over_ = false;
};

}  // namespace krylith::detail

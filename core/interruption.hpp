#pragma once

#include <functional>

// How a long set-up is stopped, without a callback passed through every layer of it.

namespace krylith::detail {

/// Is thrown by `interruption_point`.
struct Interrupted {};

/// While it lives, this thread's interruption points ask `is_interrupted`.
class Interruptible {
 public:
  explicit Interruptible(std::function<bool()> is_interrupted);
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

 private:
  std::function<bool()> is_interrupted_;
  const std::function<bool()>* outer_;
};

/// Allocating a large array is one too: a long pass is about to begin, and the caller must be ready for a throw anyway.
void interruption_point();

/// A factorisation says what share of its work is done. That holds for the calling thread's Interruptible, if any.
void note_progress(double share);

/// The last such share, or 0.
double noted_progress();

}  // namespace krylith::detail

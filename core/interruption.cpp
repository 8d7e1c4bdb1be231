#include "core/interruption.hpp"

#include <utility>

namespace krylith::detail {
namespace {

thread_local const std::function<bool()>* innermost = nullptr;
thread_local double share_done = 0;

}  // namespace

Interruptible::Interruptible(std::function<bool()> is_interrupted)
    : is_interrupted_(std::move(is_interrupted)), outer_(std::exchange(innermost, &is_interrupted_)) {}

Interruptible::~Interruptible() {
  innermost = outer_;
  if (is_interrupted_) share_done = 0;
}

void note_progress(double share) { share_done = innermost != nullptr ? share : 0; }

double noted_progress() { return share_done; }

void interruption_point() {
  const std::function<bool()>* is_interrupted = innermost;
  if (is_interrupted == nullptr || !*is_interrupted) return;
  const Interruptible callers_own_work(nullptr);
  if ((*is_interrupted)()) throw Interrupted{};
}

}  // namespace krylith::detail

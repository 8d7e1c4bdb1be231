#include "core/interruption.hpp"

#include <utility>

namespace krylith::detail {
namespace {

thread_local const std::function<bool()>* innermost = nullptr;

}  // namespace

Interruptible::Interruptible(std::function<bool()> is_interrupted)
    : is_interrupted_(std::move(is_interrupted)), outer_(std::exchange(innermost, &is_interrupted_)) {}

Interruptible::~Interruptible() { innermost = outer_; }

void interruption_point() {
  const std::function<bool()>* is_interrupted = innermost;
  if (is_interrupted == nullptr || !*is_interrupted) return;
  const Interruptible callers_own_work(nullptr);
  if ((*is_interrupted)()) throw Interrupted{};
}

}  // namespace krylith::detail

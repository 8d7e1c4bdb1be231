#include "core/cpu/scheduler.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string_view>
#include <tuple>
#include <utility>

namespace krylith::detail::cpu {
namespace {

/// It doesn't allocate, since a repeated solve mustn't. A file that can't be read gives zeros.
std::array<char, 64> beginning_of(const char* path) {
  std::array<char, 64> text{};
  if (const int file = open(path, O_RDONLY | O_CLOEXEC); file >= 0) {
    std::ignore = read(file, text.data(), text.size() - 1);
    close(file);
  }
  return text;
}

}  // namespace

SchedulerTimes recent_scheduler_times() {
  const auto text = beginning_of("/proc/thread-self/schedstat");
  if (text[0] == 0) return {};
  char* rest = nullptr;
  const std::chrono::nanoseconds running(std::strtoll(text.data(), &rest, 10));
  const std::chrono::nanoseconds queued(std::strtoll(rest, nullptr, 10));
  thread_local SchedulerTimes total;
  const SchedulerTimes before = std::exchange(total, {running, queued});
  return {running - before.running, queued - before.queued};
}

// The line is like "0.20 0.18 0.12 1/80 11206".
int runnable_threads() {
  const auto text = beginning_of("/proc/loadavg");
  const std::string_view line(text.data());
  return static_cast<int>(std::strtol(text.data() + (line.rfind(' ', line.find('/')) + 1), nullptr, 10));
}

}  // namespace krylith::detail::cpu

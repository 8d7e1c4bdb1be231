#include "interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <tuple>
#include <utility>

#include "exit_status.hpp"
#include "paths.hpp"
#include "wording.hpp"

namespace krylith::cli {
namespace {

// Any thread may take the signal, and `timeout` sends it twice.
std::atomic_flag signalled;
std::atomic_flag is_exiting;
std::atomic<std::chrono::steady_clock::time_point> signalled_at;
std::string farewell;

void exit_at_once(int /*signal*/) {
  if (is_exiting.test_and_set()) return;
  if (isatty(STDERR_FILENO) == 1) std::ignore = write(STDERR_FILENO, wipe_line.data(), wipe_line.size());
  if (!farewell.empty()) std::ignore = write(STDOUT_FILENO, farewell.data(), farewell.size());
  _exit(static_cast<int>(ExitStatus::interrupted));
}

}  // namespace

void exit_on_interrupt(std::string last_words) {
  farewell = std::move(last_words);
  std::signal(SIGINT, exit_at_once);
}

void defer_interrupt() {
  std::signal(SIGINT, [](int signal) {
    const auto now = std::chrono::steady_clock::now();
    if (!signalled.test()) signalled_at = now;
    if (signalled.test_and_set() && now - signalled_at.load() > std::chrono::seconds(1)) exit_at_once(signal);
  });
}

void defer_interrupt_to_write(const std::string& path) {
  if (path != "-" && !is_pipe_or_device(path)) return defer_interrupt();
  std::signal(SIGINT, exit_at_once);
}

bool interrupted() { return signalled.test(); }

}  // namespace krylith::cli

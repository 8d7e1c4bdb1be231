#include "interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <tuple>
#include <utility>

#include "exit_status.hpp"
#include "wording.hpp"

namespace krylith::cli {
namespace {

// Any thread may take the signal, and `timeout` sends it twice.
std::atomic_flag signalled;
std::string farewell;

}  // namespace

void exit_on_interrupt(std::string last_words) {
  farewell = std::move(last_words);
  std::signal(SIGINT, [](int) {
    if (signalled.test_and_set()) return;
    if (isatty(STDERR_FILENO) == 1) std::ignore = write(STDERR_FILENO, wipe_line.data(), wipe_line.size());
    std::ignore = write(STDOUT_FILENO, farewell.data(), farewell.size());
    _exit(static_cast<int>(ExitStatus::interrupted));
  });
}

void defer_interrupt() {
  std::signal(SIGINT, [](int) { signalled.test_and_set(); });
}

bool interrupted() { return signalled.test(); }

}  // namespace krylith::cli

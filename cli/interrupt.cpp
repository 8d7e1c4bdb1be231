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

// Any thread may take a signal, and `timeout` sends it twice.
std::atomic<int> first_signal;
std::atomic_flag is_exiting;
std::atomic<std::chrono::steady_clock::time_point> signalled_at;
std::string farewell;

void exit_at_once(int /*signal*/) {
  if (is_exiting.test_and_set()) return;
  if (isatty(STDERR_FILENO) == 1) std::ignore = write(STDERR_FILENO, wipe_line.data(), wipe_line.size());
  if (!farewell.empty()) std::ignore = write(STDOUT_FILENO, farewell.data(), farewell.size());
  _exit(static_cast<int>(ExitStatus::interrupted));
}

/// A launcher may follow Ctrl-C with SIGTERM, so only the same signal again shows impatience.
void note_signal(int signal) {
  const auto now = std::chrono::steady_clock::now();
  if (first_signal == 0) signalled_at = now;
  int first = 0;
  if (first_signal.compare_exchange_strong(first, signal)) return;
  if (first == signal && now - signalled_at.load() > std::chrono::seconds(1)) exit_at_once(signal);
}

/// mpirun passes Ctrl-C on as SIGTERM, which is also how a batch system ends a job. SIGHUP is a lost terminal.
void handle_interrupts(void (*handler)(int)) {
  std::signal(SIGINT, handler);
  for (const int signal : {SIGTERM, SIGHUP}) {
    struct sigaction inherited = {};
    sigaction(signal, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) std::signal(signal, handler);  // as under nohup
  }
}

}  // namespace

void exit_on_interrupt(std::string last_words) {
  farewell = std::move(last_words);
  handle_interrupts(exit_at_once);
}

void defer_interrupt() { handle_interrupts(note_signal); }

void defer_interrupt_to_write(const std::string& path) {
  handle_interrupts(path != "-" && !is_pipe_or_device(path) ? note_signal : exit_at_once);
}

bool interrupted() { return first_signal != 0; }

}  // namespace krylith::cli

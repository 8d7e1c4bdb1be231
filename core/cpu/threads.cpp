#include "core/cpu/threads.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <string_view>
#include <tuple>
#include <utility>

#include "core/cpu/chunks.hpp"
#include "core/cpu/thread_limit.hpp"
#include "krylith/detail/parallel_for.hpp"

namespace krylith::detail {
namespace cpu {
namespace {

using namespace std::chrono_literals;
using Clock = ThreadLimit::Clock;

/// Of a file in /proc, or zeros if it can't be read. It takes some microseconds, and doesn't allocate, since a repeated
/// solve mustn't.
std::array<char, 64> beginning_of(const char* path) {
  std::array<char, 64> text{};
  if (const int file = open(path, O_RDONLY | O_CLOEXEC); file >= 0) {
    std::ignore = read(file, text.data(), text.size() - 1);
    close(file);
  }
  return text;
}

struct SchedulerTimes {
  std::chrono::nanoseconds running{};
  std::chrono::nanoseconds queued{};  ///< ready to run, but without a core
};

/// Of this thread, since it last asked.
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

/// Those of the whole machine that are running or queued at this moment. The line is like "0.20 0.18 0.12 1/80 11206".
int runnable_threads() {
  const auto text = beginning_of("/proc/loadavg");
  const std::string_view line(text.data());
  return static_cast<int>(std::strtol(text.data() + (line.rfind(' ', line.find('/')) + 1), nullptr, 10));
}

/// What a team's threads have lately lacked.
struct Shortage {
  /// Adds the calling thread's part, over so many loops.
  void add_own(int loops) {
    const auto [running, queued] = recent_scheduler_times();
    const bool is_starved = queued > 1ms && 3 * queued > running;
    // Beside loops this long, a time slice is little, and half a core is better than none.
    const bool matters = is_starved && running < loops * 25ms;
    thread_local std::chrono::nanoseconds queued_in_a_row{};
    queued_in_a_row = matters ? queued_in_a_row + queued : 0ns;
    if (matters) cores += std::chrono::duration<double>(queued) / (running + queued);
    if (queued_in_a_row > 10ms) has_lasted = true;
  }

  /// Even on an idle machine a thread may queue once, as when it starts on its parent's core.
  bool is_real() const { return has_lasted || (cores > 0 && runnable_threads() > omp_get_num_procs()); }

  std::atomic<double> cores = 0;
  std::atomic<bool> has_lasted = false;
};

bool is_machine_full() { return runnable_threads() >= sysconf(_SC_NPROCESSORS_ONLN); }

/// OpenMP keeps a team for each thread that starts loops.
struct Team {
  ThreadLimit limit;
  Clock::time_point next_check;
  int loops = 0;         ///< since the last check
  bool is_lost = false;  ///< in a fork

  /// Whoever sets a policy has decided how threads are to share their cores.
  bool adapts = std::getenv("OMP_WAIT_POLICY") == nullptr;
};

thread_local Team own_team;

/// Null in an OpenMP before 5.0. PyTorch up to 2.6 brings one, which takes the place of ours if it is loaded first.
auto* find_pause() {
  // A process may hold several, so this asks the one that runs our loops.
  Dl_info runtime{};
  dladdr(reinterpret_cast<void*>(&omp_get_thread_num), &runtime);
  void* const library = dlopen(runtime.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return reinterpret_cast<decltype(&omp_pause_resource_all)>(dlsym(library, "omp_pause_resource_all"));
}

}  // namespace

void run_on_threads(int most, ThreadWork work, const void* context) {
  Team& team = own_team;
  const int size = most == 1 || team.is_lost ? 1 : team.limit.team_size(most, Clock::now(), is_machine_full);
  if (size == 1) return work(context, 0, 1);

  const Clock::time_point check = team.adapts ? team.next_check : Clock::time_point::max();
  const int loops = team.adapts ? ++team.loops : 0;
  Shortage shortage;
#pragma omp parallel num_threads(size) firstprivate(work, context, check, loops)
  {
    work(context, omp_get_thread_num(), omp_get_num_threads());
    if (Clock::now() >= check) shortage.add_own(loops);
  }

  const Clock::time_point now = Clock::now();
  if (now < check) return;
  team.next_check = now + 3ms;  // about a time slice, and some hundred times what a check takes
  team.loops = 0;
  if (shortage.is_real()) team.limit.note_shortage(size, shortage.cores, now);
}

}  // namespace cpu

void parallel_for(const Executor& exec, std::int64_t count, const std::function<void(std::int64_t)>& task) {
  std::atomic_flag failed;
  std::exception_ptr first_failure;
  cpu::for_each_uneven_chunk(exec, static_cast<int>(count), [&](int i) {
    try {
      task(i);
    } catch (...) {  // leaving a parallel region, it would end the process
      if (!failed.test_and_set()) first_failure = std::current_exception();
    }
  });
  if (first_failure) std::rethrow_exception(first_failure);
}

void prepare_threads_for_forks() {
  static const auto pause_threads = cpu::find_pause();
  if (pause_threads != nullptr) {
    pthread_atfork([] { pause_threads(omp_pause_soft); }, nullptr, nullptr);
  } else {
    pthread_atfork(nullptr, nullptr, [] { cpu::own_team.is_lost = true; });
  }
}

}  // namespace krylith::detail

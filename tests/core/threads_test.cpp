#include <gtest/gtest.h>
#include <sched.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <thread>

#include "core/cpu/thread_limit.hpp"
#include "core/cpu/threads.hpp"

namespace krylith::test {
namespace {

using detail::cpu::ThreadLimit;

const ThreadLimit::Clock::time_point some_time = ThreadLimit::Clock::time_point() + std::chrono::hours(1);

bool never() { return false; }
bool always() { return true; }

TEST(ThreadLimit, GivesUpAsManyThreadsAsCoresAreMissingButAtMostHalf) {
  ThreadLimit limit;
  EXPECT_EQ(limit.team_size(16, some_time, never), 16);
  limit.note_shortage(16, 0.5, some_time);
  EXPECT_EQ(limit.team_size(16, some_time, never), 15);
  EXPECT_EQ(limit.team_size(4, some_time, never), 4);
  limit.note_shortage(15, 14.2, some_time);
  EXPECT_EQ(limit.team_size(16, some_time, never), 8);
  limit.note_shortage(1, 0.9, some_time);
  EXPECT_EQ(limit.team_size(16, some_time, never), 1);
}

TEST(ThreadLimit, GrowsBackOnceTheCoresAreFree) {
  ThreadLimit limit;
  limit.note_shortage(4, 2, some_time);
  auto now = some_time + ThreadLimit::first_pause;
  for (const int expected : {4, 8, 12, 12}) {
    EXPECT_EQ(limit.team_size(12, now, never), expected);
    now += ThreadLimit::trial;
  }
}

TEST(ThreadLimit, TriesLessOftenWhileTheShortageLasts) {
  constexpr std::chrono::milliseconds step(1);
  ThreadLimit limit;
  int tries = 0;
  auto now = some_time;
  for (; now < some_time + 10 * ThreadLimit::longest_pause; now += step) {
    if (limit.team_size(2, now, never) == 1) continue;
    limit.note_shortage(2, 0.5, now);
    ++tries;
  }
  EXPECT_GE(tries, 10);
  EXPECT_LE(tries, 15);

  // A later shortage starts afresh.
  EXPECT_EQ(limit.team_size(2, now += ThreadLimit::longest_pause, never), 2);
  limit.note_shortage(2, 0.5, now += ThreadLimit::trial);
  EXPECT_EQ(limit.team_size(2, now + ThreadLimit::first_pause, never), 2);
}

TEST(ThreadLimit, WaitsLongerOnAFullMachineButOnlyAfterAFailedTrial) {
  ThreadLimit limit;
  auto now = some_time;
  EXPECT_EQ(limit.team_size(2, now, always), 2);
  limit.note_shortage(2, 0.5, now += ThreadLimit::trial);
  EXPECT_EQ(limit.team_size(2, now += ThreadLimit::first_pause, always), 2);

  limit.note_shortage(2, 0.5, now);
  now += 8 * ThreadLimit::first_pause;
  EXPECT_EQ(ThreadLimit(limit).team_size(2, now, never), 2);
  EXPECT_EQ(limit.team_size(2, now, always), 1);
  EXPECT_EQ(limit.team_size(2, now + ThreadLimit::longest_pause, always), 2);
}

/// The size of a team of two on one core, once it has shrunk or after 100 loops of a few milliseconds.
int team_on_one_core(const char* wait_policy) {
  const char* const variable = "OMP_WAIT_POLICY";
  const auto set = [&](const char* value) { value != nullptr ? setenv(variable, value, 1) : unsetenv(variable); };
  const char* const given = std::getenv(variable);
  const auto saved = given != nullptr ? std::optional<std::string>(given) : std::nullopt;
  set(wait_policy);

  std::atomic<int> size = 0;
  std::thread([&] {
    cpu_set_t core{};
    CPU_SET(sched_getcpu(), &core);
    for (int loop = 0; loop < 100 && size != 1; ++loop) {
      detail::cpu::on_threads(2, [&](int /*thread*/, int threads) {
        sched_setaffinity(0, sizeof(core), &core);
        size = threads;
        const auto end = ThreadLimit::Clock::now() + std::chrono::milliseconds(2);
        while (ThreadLimit::Clock::now() < end) {
        }
      });
    }
  }).join();
  set(saved ? saved->c_str() : nullptr);
  return size;
}

TEST(Threads, ATeamThatLacksACoreShrinksUnlessAPolicyIsSet) {
  if (!std::filesystem::exists("/proc/thread-self/schedstat")) GTEST_SKIP() << "this kernel doesn't time its queues";
  EXPECT_EQ(team_on_one_core(nullptr), 1);
  EXPECT_EQ(team_on_one_core("passive"), 2);
}

}  // namespace
}  // namespace krylith::test

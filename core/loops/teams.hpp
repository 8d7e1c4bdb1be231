#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/loops/loops.hpp"

// Loops whose items are each shared by a team: up to a warp of GPU threads, or one CPU thread. A body is called as
// body(team, i) by every lane, and KRYLITH_COMPILE_FOR_EACH_TEAM compiles it for the GPU (core/cuda/teams.cuh).

namespace krylith::detail {

/// The CPU's team, which shows the interface. The teams of a warp keep in step, which is several times faster than
/// letting them drift: all their lanes must make each call, so a loop that holds one runs while `any` says so.
struct Solo {
  static constexpr int lane = 0;
  static constexpr int size = 1;

  static constexpr void sync() {}
  static constexpr bool any(bool holds) { return holds; }
  static constexpr auto sum(auto value) { return value; }
  static constexpr double max(double value) { return value; }
  static constexpr std::int32_t min(std::int32_t value) { return value; }

  /// For a value with a `+=`. Every lane gets the total.
  template <class Sums>
  static constexpr Sums total(const Sums& sums) {
    return sums;
  }

  /// Numbers the lanes that pass true from `count` on, and adds them to it.
  static constexpr int enlist(bool joins, int& count) {
    count += joins ? 1 : 0;
    return count - (joins ? 1 : 0);
  }
};

/// The lanes that leave each about `share` pieces of `work`.
inline int team_size(double work, double share) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::clamp(work / share, 1.0, 32.0))));
}

namespace cuda {
template <class Body>
void for_each_team(const Executor& exec, std::int64_t size, int lanes, const Body& body);

template <class Body>
Body::Sums reduce_teams(const Executor& exec, std::int64_t size, int lanes, const Body& body);
}  // namespace cuda

template <class Body>
void for_each_team(const Executor& exec, std::int64_t size, [[maybe_unused]] int lanes, const Body& body) {
  if constexpr (has_cuda) {
    if (exec.is_gpu()) return cuda::for_each_team(exec, size, lanes, body);
  }
  const cpu::Ranges ranges(size, cpu::chunk_length(size));
  cpu::for_each_chunk(exec, ranges.count(), [&](int chunk) {
    const Body own = body;  // which no store can alias
    for (std::int64_t i = ranges.begin(chunk), end = ranges.end(chunk); i < end; ++i) own(Solo{}, i);
  });
}

/// Calls body(team, i, counts, sums), and waits for the total of the sums. For each i, `counts` is true in one call.
template <class Body>
Body::Sums reduce_teams(const Executor& exec, std::int64_t size, [[maybe_unused]] int lanes, const Body& body) {
  using Sums = Body::Sums;
  if constexpr (has_cuda) {
    if (exec.is_gpu()) return cuda::reduce_teams(exec, size, lanes, body);
  }
  return cpu::reduce<Sums>(exec, size, [body](std::int64_t i, Sums& sums) { body(Solo{}, i, true, sums); });
}

}  // namespace krylith::detail

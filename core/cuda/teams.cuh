#pragma once

#include "core/cuda/loops.cuh"
#include "core/loops/teams.hpp"

// The GPU's side of core/loops/teams.hpp.

namespace krylith::detail::cuda {

/// Neighbouring lanes of a warp, a power of two of them.
struct Team {
  int lane;
  int size;
  unsigned mask;

  __device__ explicit Team(int lanes)
      : lane(static_cast<int>(threadIdx.x) & (lanes - 1)),
        size(lanes),
        mask(whole_warp >> (warp_size - lanes) << (threadIdx.x % warp_size - lane)) {}

  __device__ int in_block() const { return static_cast<int>(threadIdx.x) >> (__ffs(size) - 1); }
  __device__ std::int64_t in_grid() const { return thread_index() >> (__ffs(size) - 1); }
  __device__ void sync() const { __syncwarp(); }
  __device__ bool any(bool holds) const { return __any_sync(whole_warp, holds) != 0; }

  template <class Value>
  __device__ Value sum(Value value) const {
    for (int distance = size / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(whole_warp, value, distance);
    return value;
  }

  __device__ double max(double value) const {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      value = fmax(value, __shfl_xor_sync(whole_warp, value, distance));
    }
    return value;
  }

  __device__ std::int32_t min(std::int32_t value) const {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      value = ::min(value, __shfl_xor_sync(whole_warp, value, distance));
    }
    return value;
  }

  template <class Sums>
  __device__ Sums total(Sums sums) const {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      sums += shuffled(sums, [=](int word) { return __shfl_xor_sync(whole_warp, word, distance); });
    }
    return sums;
  }

  __device__ int enlist(bool joins, int& count) const {
    const unsigned joined = __ballot_sync(whole_warp, joins) & mask;
    const int place = count + __popc(joined & ((1U << threadIdx.x % warp_size) - 1));
    count += __popc(joined);
    return place;
  }
};

template <class Body>
__global__ void __launch_bounds__(block_size) for_each_team_kernel(std::int64_t size, int lanes, Body body) {
  const Team team(lanes);
  if (team.in_grid() < size) body(team, team.in_grid());
}

template <class Body>
void for_each_team(const Executor& exec, std::int64_t size, int lanes, const Body& body) {
  if (size > 0) launch(exec, {.blocks = dim3(blocks_for(size * lanes))}, for_each_team_kernel<Body>, size, lanes, body);
}

/// A body on teams, as one over their threads. Whole warps make each call, so the last item is repeated to fill one.
template <class Body>
struct OnTeams {
  using Sums = Body::Sums;
  std::int64_t size;
  int lanes;
  Body body;

  __device__ void operator()(std::int64_t thread, Sums& sums) const {
    const Team team(lanes);
    const std::int64_t i = thread >> (__ffs(lanes) - 1);
    body(team, i < size ? i : size - 1, i < size && team.lane == 0, sums);
  }
};

template <class Body>
Body::Sums reduce_teams(const Executor& exec, std::int64_t size, int lanes, const Body& body) {
  return cuda::reduce(exec, ceil_div<std::int64_t>(size * lanes, warp_size) * warp_size,
                      OnTeams<Body>{size, lanes, body});
}

}  // namespace krylith::detail::cuda

#define KRYLITH_COMPILE_FOR_EACH_TEAM(...) \
  template void cuda::for_each_team(const Executor&, std::int64_t, int, const __VA_ARGS__&);
#define KRYLITH_COMPILE_REDUCE_TEAMS(...) \
  template __VA_ARGS__::Sums cuda::reduce_teams(const Executor&, std::int64_t, int, const __VA_ARGS__&);

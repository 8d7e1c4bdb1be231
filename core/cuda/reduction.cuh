#pragma once

#include <cstring>
#include <type_traits>

#include "core/cuda/launch.cuh"

// Sums across a warp, a block and a grid. Every tree is fixed, so the bits repeat. All threads of a group must call.

namespace krylith::detail::cuda {

/// Moves a value of any type between lanes, word by word.
template <class Value, class Shuffle>
__device__ __forceinline__ Value shuffled(Value value, Shuffle shuffle) {
  static_assert(sizeof(Value) % sizeof(int) == 0);
  int words[sizeof(Value) / sizeof(int)];
  memcpy(words, &value, sizeof(Value));
#pragma unroll
  for (int& word : words) word = shuffle(word);
  memcpy(static_cast<void*>(&value), words, sizeof(Value));
  return value;
}

/// The total of each group of `lanes` neighbouring threads, in its first one. With `apart` > 1, the group holds so many
/// interleaved sums, which end in its first `apart` threads.
template <class Sums>
__device__ __forceinline__ Sums sum_lanes(Sums sums, int lanes = warp_size, int apart = 1) {
  [[maybe_unused]] constexpr int unrolled = sizeof(Sums) <= 16 ? 5 : 1;  // wide sums would only swell the code
#pragma unroll unrolled
  for (int distance = lanes / 2; distance >= apart; distance /= 2) {
    sums += shuffled(sums, [=](int word) { return __shfl_down_sync(whole_warp, word, distance); });
  }
  return sums;
}

/// Shared memory for values whose type has a constructor.
template <class Value, int Count>
struct Uninitialized {
  __device__ Value& operator[](unsigned i) { return reinterpret_cast<Value*>(bytes)[i]; }

  alignas(Value) unsigned char bytes[Count * sizeof(Value)];
};

/// The block's total, in its first thread.
template <class Sums>
__device__ __forceinline__ Sums sum_block(Sums sums) {
  __shared__ Uninitialized<Sums, warp_size> of_warp;
  const unsigned warps = blockDim.x / warp_size;
  sums = sum_lanes(sums);
  __syncthreads();  // an earlier call may still be reading
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = sums;
  __syncthreads();
  if (threadIdx.x < warp_size) sums = sum_lanes(threadIdx.x < warps ? of_warp[threadIdx.x] : Sums{}, warps);
  return sums;
}

/// The total of partial sums in global memory, in the block's first thread.
template <class Sums>
__device__ __forceinline__ Sums sum_partials(const Sums* partials, int count) {
  Sums sums{};
  for (int i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x)) sums += partials[i];
  return sum_block(sums);
}

/// Calls finish(total) in one thread, once every block along x has come by. `arrivals` starts and ends at zero.
template <class Sums, class Finish>
__device__ __forceinline__ void sum_grid(Sums sums, Sums* partials, unsigned* arrivals, Finish finish) {
  constexpr bool has_sums = !std::is_empty_v<Sums>;
  if constexpr (has_sums) {
    sums = sum_block(sums);
  } else {
    __syncthreads();
  }

  bool last = false;
  if (threadIdx.x == 0) {
    if constexpr (has_sums) partials[blockIdx.x] = sums;
    __threadfence();
    last = atomicInc(arrivals, gridDim.x - 1) == gridDim.x - 1;
    if (last) __threadfence();
  }
  if constexpr (has_sums) {
    if (__syncthreads_or(last) != 0) sums = sum_partials(partials, static_cast<int>(gridDim.x));
  }
  if (last) finish(sums);
}

}  // namespace krylith::detail::cuda

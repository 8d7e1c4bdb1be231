#pragma once

#include <cstring>
#include <type_traits>

#include "core/cuda/launch.cuh"

// Sums across a warp, a block and a grid. Every tree is fixed, so the bits repeat. All threads of a group must call.

namespace krylith::detail::cuda {

/// In bytes. Wider sums take so many registers that their blocks have at most `block_size` threads.
inline constexpr int max_narrow_sums = 32;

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
  [[maybe_unused]] constexpr int unrolled = sizeof(Sums) <= 24 ? 5 : 1;  // wide sums would only swell the code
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

/// Adds the first `Count` terms of all the warp's lanes, and writes the `wanted` first totals. At each distance a lane
/// keeps half of its terms and hands over the rest, which takes a fifth of the shuffles of summing each by itself.
template <int Count, int Distance = warp_size / 2>
__device__ __forceinline__ void sum_terms(double* terms, int wanted, double* totals) {
  if constexpr (Distance == 0) {
    for_each_below<Count>(wanted, [&](int k) { totals[k] = terms[k]; });
  } else {
    constexpr int half = ceil_div(Count, 2);
    const bool upper = (threadIdx.x & Distance) != 0;
#pragma unroll
    for (int k = 0; k < half; ++k) {
      const double high = k + half < Count ? terms[k + half] : 0;
      terms[k] = (upper ? high : terms[k]) + __shfl_xor_sync(whole_warp, upper ? terms[k] : high, Distance);
    }
    sum_terms<half, Distance / 2>(terms, upper ? wanted - half : min(wanted, half), totals + (upper ? half : 0));
  }
}

/// For blocks of up to `block_size` threads.
template <class Sums>
  requires Sums::adds_as_doubles
__device__ __forceinline__ Sums sum_block(Sums sums) {
  constexpr int count = sizeof(Sums) / sizeof(double);
  static_assert(sizeof(Sums) > max_narrow_sums, "narrow sums may be added in larger blocks");
  __shared__ double of_warp[block_size / warp_size][count];
  double terms[count];
  memcpy(terms, &sums, sizeof(Sums));
  __syncthreads();  // an earlier call may still be reading
  sum_terms<count>(terms, count, of_warp[threadIdx.x / warp_size]);
  __syncthreads();
  if (threadIdx.x < count) {
    double total = 0;
    for (unsigned warp = 0; warp < blockDim.x / warp_size; ++warp) total += of_warp[warp][threadIdx.x];
    of_warp[0][threadIdx.x] = total;
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < count; ++k) terms[k] = of_warp[0][k];
  memcpy(static_cast<void*>(&sums), terms, sizeof(Sums));
  return sums;
}

/// The total of partial sums in global memory, in the block's first thread.
template <class Sums>
__device__ __forceinline__ Sums sum_partials(const Sums* partials, int count) {
  Sums sums{};
  for (int i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x)) sums += partials[i];
  return sum_block(sums);
}

/// Returns true in the last block to come by, whose first thread then has the total in `sums`. `arrivals`
/// starts and ends at zero.
template <class Sums>
__device__ __forceinline__ bool sum_grid(Sums& sums, Sums* partials, unsigned* arrivals, Place place = along_x()) {
  constexpr bool has_sums = !std::is_empty_v<Sums>;
  if constexpr (has_sums) {
    sums = sum_block(sums);
  } else {
    __syncthreads();
  }

  bool last = false;
  if (threadIdx.x == 0) {
    if constexpr (has_sums) partials[place.block] = sums;
    __threadfence();
    last = atomicInc(arrivals, place.blocks - 1) == place.blocks - 1;
    if (last) __threadfence();
  }
  if (__syncthreads_or(last) == 0) return false;
  if constexpr (has_sums) sums = sum_partials(partials, static_cast<int>(place.blocks));
  return true;
}

}  // namespace krylith::detail::cuda

#pragma once

#include <cstring>

// Values that one warp hands to another within a launch (Liu, Li, Hogg, Duff and Vinter, 2016). Their memory starts
// with all bits set, which is a NaN that `publish` never stores. So one read both waits for a value and fetches it.

namespace krylith::detail::cuda {

inline constexpr long long pending = -1;

template <class Value>
inline constexpr unsigned words_in = sizeof(Value) / 8;

/// Of a value that is made of doubles.
template <class Value>
__device__ __forceinline__ Value await(const Value* place) {
  long long words[words_in<Value>];
  for (bool is_pending = true; is_pending;) {
    is_pending = false;
#pragma unroll
    for (unsigned k = 0; k < words_in<Value>; ++k) {
      words[k] = reinterpret_cast<const volatile long long*>(place)[k];
      is_pending |= words[k] == pending;
    }
  }
  Value value;
  memcpy(static_cast<void*>(&value), words, sizeof(Value));
  return value;
}

template <class Value>
__device__ __forceinline__ void publish(Value* place, const Value& value) {
  long long words[words_in<Value>];
  memcpy(words, &value, sizeof(Value));
#pragma unroll
  for (unsigned k = 0; k < words_in<Value>; ++k)
    reinterpret_cast<volatile long long*>(place)[k] = words[k] == pending ? pending - 1 : words[k];
}

/// The next task for the whole warp. Tasks are drawn in order, so whatever one waits for is in running hands.
/// `last_drawn` starts with all bits set too.
__device__ __forceinline__ unsigned draw_task(unsigned* last_drawn) {
  return __shfl_sync(0xffffffffU, threadIdx.x % warpSize == 0 ? atomicAdd(last_drawn, 1) + 1 : 0, 0);
}

}  // namespace krylith::detail::cuda

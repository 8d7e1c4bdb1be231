#pragma once

#include "core/cuda/reduction.cuh"

namespace krylith::detail::cuda {

template <class W>
__device__ __forceinline__ void copy_in_block(const W* from, W* to, int count) {
  for (int k = static_cast<int>(threadIdx.x); k < count; k += static_cast<int>(blockDim.x)) to[k] = from[k];
}

/// Has the whole block call work(state) on a copy of `kept` in shared memory, where one thread gets through it ten
/// times as fast. The copy includes the scalars if they fit. It replaces `kept` afterwards, if `write_back` says so.
template <class State, class Work>
__device__ __forceinline__ void on_shared_copy(State& kept, bool write_back, Work work) {
  using Scalar = std::remove_pointer_t<decltype(kept.scalars)>;
  __shared__ Uninitialized<State, 1> states;
  __shared__ Uninitialized<Scalar, std::max(State::max_shared_scalars, 1)> scalars;
  State& state = states[0];
  Scalar* const kept_scalars = kept.scalars;
  const int count = kept.scalar_count <= State::max_shared_scalars ? static_cast<int>(kept.scalar_count) : 0;

  copy_in_block(kept_scalars, &scalars[0], count);
  if (threadIdx.x == 0) {
    state = kept;
    if (count > 0) state.scalars = &scalars[0];
    if (!write_back) state.history = nullptr;
  }
  __syncthreads();
  work(state);
  if (!write_back) return;

  __syncthreads();
  copy_in_block(&scalars[0], kept_scalars, count);
  if (threadIdx.x == 0) {
    state.scalars = kept_scalars;
    kept = state;
  }
}

}  // namespace krylith::detail::cuda

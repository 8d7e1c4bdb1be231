#pragma once

#include <cooperative_groups.h>

#include "core/cuda/stream_runner.cuh"
#include "solvers/cuda/grid_matrix.cuh"

namespace krylith::detail::cuda {

/// Room for what one block sums in any of a method's steps.
template <class State>
struct alignas(16) Partial {
  std::byte bytes[State::max_sums_size];
};

template <class T, class State>
struct GridSystem {
  GridMatrix<T> A;
  Vectors<T> vectors;
  std::int64_t column;
  Partial<State>* partials;  ///< two for each block
};

/// The runner inside a cooperative kernel. Steps end at a barrier across the grid. Every block then adds the same
/// partial sums in the same order and finishes its own copy of the state, which saves a second barrier.
template <class T, class State>
class GridRunner {
 public:
  static constexpr bool sums_in_registers = true;

  /// `state` is in shared memory.
  __device__ GridRunner(const GridSystem<T, State>& system, State& state) : system_(system), state_(state) {}

  template <class Step>
  __device__ __forceinline__ void operator()(const Step& step) {
    if (state_.stopped()) return;
    const State state = state_;
    finish(step, sum_own_rows(step, state, system_.vectors, system_.column));
  }

  __device__ __forceinline__ void multiply(int x, int y) {
    if (state_.stopped()) return;
    system_.A.multiply_own_rows(vector(x), vector(y), vector(x));
    cooperative_groups::this_grid().sync();
  }

  template <class Use>
  __device__ __forceinline__ void multiply(int x, int y, int w, Use use) {
    if (!state_.stopped()) finish(use, system_.A.multiply_own_rows(vector(x), vector(y), vector(w)));
  }

  /// M is diagonal here, so the step before has applied it.
  template <class... Arguments>
  __device__ void precondition(Arguments... /*arguments*/) {}

 private:
  __device__ T* vector(int slot) const { return system_.vectors.vector(system_.column, slot); }

  template <class Step, class Sums>
  __device__ __forceinline__ void finish(const Step& step, Sums sums) {
    sums = total(sums);
    if constexpr (requires { step.finish(state_, sums); }) {
      if (threadIdx.x == 0) step.finish(state_, sums);
      __syncthreads();
    }
  }

  __device__ NoSums total(NoSums none) {
    cooperative_groups::this_grid().sync();
    return none;
  }

  /// In the block's first thread.
  template <class Sums>
  __device__ __forceinline__ Sums total(Sums sums) {
    // Two buffers take turns, as a fast block writes its next sums while a slow one still reads these.
    odd_ = !odd_;
    auto* partials = reinterpret_cast<Sums*>(system_.partials + (odd_ ? gridDim.x : 0));
    sums = sum_block(sums);
    if (threadIdx.x == 0) partials[blockIdx.x] = sums;
    cooperative_groups::this_grid().sync();
    return sum_partials(partials, static_cast<int>(gridDim.x));
  }

  const GridSystem<T, State>& system_;
  State& state_;
  bool odd_ = false;
};

}  // namespace krylith::detail::cuda

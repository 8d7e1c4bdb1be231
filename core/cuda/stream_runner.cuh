#pragma once

#include <cstddef>
#include <span>

#include "core/cuda/shared_state.cuh"
#include "core/runner.hpp"

namespace krylith::detail::cuda {

/// The right-hand sides of one launch, along the grid's y, and where their blocks meet.
template <class State>
struct Columns {
  std::int64_t first;
  State* states;
  unsigned* arrivals;
  std::byte* partials;
  std::int64_t partials_size;
};

/// Has a warp ask the cache for its rows from `first` on, of up to 32 vectors. That takes no registers.
template <class T>
__device__ __forceinline__ void prefetch_rows(const Vectors<T>& vectors, std::int64_t column, Slots slots,
                                              std::int64_t first) {
  constexpr int line = 128 / sizeof(T);
  const int slot = slots.first + static_cast<int>(threadIdx.x % warp_size);
  if (slot >= slots.end) return;
  for (int k = 0; k < warp_size && first + k < vectors.rows; k += line) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(vectors.vector(column, slot) + first + k));
  }
}

/// A step's sums over the calling thread's rows.
template <class T, class State, class Step>
__device__ __forceinline__ Step::Sums sum_own_rows(const Step& step, const State& state, const Vectors<T>& vectors,
                                                   std::int64_t column) {
  typename Step::Sums sums{};
  // Mirrored in whole warps, which keep to their lines of the cache.
  const std::int64_t end = ceil_div<std::int64_t>(vectors.rows, warp_size) * warp_size;
  for (std::int64_t k = thread_index(); k < end; k += thread_count()) {
    const std::int64_t i = runs_backwards<Step> ? (end - 1 - k) ^ (warp_size - 1) : k;
    if constexpr (requires { step.reads(); }) {
      const std::int64_t next = runs_backwards<Step> ? i - thread_count() : i + thread_count();
      if (next >= 0 && next < end) prefetch_rows(vectors, column, step.reads(), next & -warp_size);
    }
    if (i < vectors.rows) step(state, vectors.row(column, i), sums);
  }
  return sums;
}

/// Up to 16 projections leave room for two blocks, if the compiler is kept from holding their coefficients too.
template <class Sums>
inline constexpr int fewest_resident_blocks = sizeof(Sums) > max_narrow_sums && sizeof(Sums) <= 144 ? 2 : 0;

template <class T, class State, class Step>
__global__ void __launch_bounds__(block_size, fewest_resident_blocks<typename Step::Sums>)
    run_step(Vectors<T> vectors, Columns<State> columns, Step step) {
  using Sums = Step::Sums;
  const std::int64_t j = columns.first + blockIdx.y;
  const State state = columns.states[j];
  if (state.stopped()) return;

  [[maybe_unused]] Sums sums = sum_own_rows(step, state, vectors, j);
  if constexpr (HasFinish<Step, State>) {
    if (!sum_grid(sums, reinterpret_cast<Sums*>(columns.partials + j * columns.partials_size), columns.arrivals + j))
      return;
    const auto finish = [&](State& kept) {
      if (threadIdx.x == 0) step.finish(kept, sums);
    };
    if constexpr (State::max_shared_scalars > 0) {
      on_shared_copy(columns.states[j], /*write_back=*/true, finish);
    } else {
      finish(columns.states[j]);
    }
  }
}

template <class T, class State, class Use>
__global__ void __launch_bounds__(max_block_size)
    use_dots(State* state, const Dots<T>* parts, int count, Dots<T>* partials, unsigned* arrivals, Use use) {
  if (state->stopped()) return;
  Dots<T> dots;
  for (std::int64_t k = thread_index(); k < count; k += thread_count()) dots += parts[k];
  if (gridDim.x == 1) {
    dots = sum_block(dots);
  } else if (!sum_grid(dots, partials, arrivals)) {
    return;
  }
  if (threadIdx.x == 0) use.finish(*state, dots);
}

/// Steps as kernels on the executor's stream. The last block to end a step runs its `finish`.
template <class T, class State>
class Steps {
 public:
  static constexpr std::string_view name = "stream";

  /// Long enough to hide the host's look at the states, and short enough that little is launched after a stop.
  static constexpr int default_batch = 16;
  static constexpr bool sums_in_registers = true;

  Steps(const Executor& exec, const Vectors<T>& vectors, std::int64_t max_columns)
      : exec_(exec),
        vectors_(vectors),
        partials_size_(std::min(blocks_for(vectors.rows), max_blocks) * State::max_sums_size),
        states_(Array<State>::uninitialized(exec, max_columns)),
        arrivals_(Array<unsigned>::from_vector(exec, std::vector<unsigned>(max_columns))),
        partials_(Array<std::byte>::uninitialized(exec, max_columns * partials_size_)),
        dots_(Array<Dots<T>>::uninitialized(exec, room_for_dots(vectors.rows))) {}

  void upload(std::span<const State> states) { gpu(exec_).copy(states.data(), states_.data(), states.size_bytes()); }
  void download(std::span<State> states) {
    gpu(exec_).copy(states_.data(), states.data(), states.size_bytes());
    exec_.synchronize();
  }
  State* control(std::int64_t column) { return states_.data() + column; }

  template <class Step>
  void run(std::span<const State> states, const Step& step) {
    static_assert(sizeof(typename Step::Sums) <= State::max_sums_size);
    constexpr std::int64_t max_grid_height = 65535;
    const auto kernel = run_step<T, State, Step>;
    const int blocks = resident_blocks_for(exec_, kernel, vectors_.rows);
    for (std::int64_t first = 0; first < std::ssize(states); first += max_grid_height) {
      launch(exec_, {.blocks = dim3(blocks, std::min(std::ssize(states) - first, max_grid_height))}, kernel, vectors_,
             {first, states_.data(), arrivals_.data(), partials_.data(), partials_size_}, step);
    }
  }

  FusedDots<T> dots_with(const T* w) { return {w, dots_.data(), static_cast<int>(dots_.size())}; }

  template <class Use>
  void finish_dots(std::span<const State> /*states*/, std::int64_t column, int parts, Use use) {
    static_assert(sizeof(Dots<T>) <= State::max_sums_size);
    const int blocks = parts <= 8 * max_block_size ? 1 : std::min(parts / max_block_size, block_size);
    launch(exec_, {.blocks = dim3(blocks), .threads = dim3(parts > max_block_size ? max_block_size : block_size)},
           use_dots<T, State, Use>, control(column), dots_.data(), parts, reinterpret_cast<Dots<T>*>(partials_.data()),
           arrivals_.data(), use);
  }

 private:
  /// Enough for a thread to each row and some padding, and in a smaller system for several.
  static std::int64_t room_for_dots(std::int64_t rows) {
    return std::max(rows / block_size, std::min<std::int64_t>(rows / warp_size, 1 << 15)) + 16;
  }

  Executor exec_;
  Vectors<T> vectors_;
  std::int64_t partials_size_;
  Array<State> states_;
  Array<unsigned> arrivals_;
  Array<std::byte> partials_;
  Array<Dots<T>> dots_;
};

template <class T, class State>
using StreamRunner = HostRunner<T, State, Steps<T, State>>;

}  // namespace krylith::detail::cuda

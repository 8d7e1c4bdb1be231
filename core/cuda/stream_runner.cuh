#pragma once

#include <cstddef>
#include <span>

#include "core/cuda/reduction.cuh"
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

template <class T, class State, class Step>
__global__ void __launch_bounds__(block_size) run_step(Vectors<T> vectors, Columns<State> columns, Step step) {
  using Sums = Step::Sums;
  const std::int64_t j = columns.first + blockIdx.y;
  const State state = columns.states[j];
  if (state.stopped()) return;

  Sums sums{};
  for (std::int64_t i = thread_index(); i < vectors.rows; i += thread_count()) step(state, vectors.row(j, i), sums);
  if constexpr (HasFinish<Step, State>) {
    sum_grid(sums, reinterpret_cast<Sums*>(columns.partials + j * columns.partials_size), columns.arrivals + j,
             [&](const Sums& total) { step.finish(columns.states[j], total); });
  }
}

template <class T, class State, class Use>
__global__ void __launch_bounds__(max_block_size) use_dots(State* state, const Dots<T>* partials, int parts, Use use) {
  if (state->stopped()) return;
  const Dots<T> dots = sum_partials(partials, parts);
  if (threadIdx.x == 0) use.finish(*state, dots);
}

/// Steps as kernels on the executor's stream. The last block to end a step runs its `finish`.
template <class T, class State>
class Steps {
 public:
  static constexpr std::string_view name = "stream";

  /// Long enough to hide the host's look at the states, and short enough that little is launched after a stop.
  static constexpr int default_batch = 16;

  Steps(const Executor& exec, const Vectors<T>& vectors, std::int64_t max_columns)
      : exec_(exec),
        vectors_(vectors),
        partials_size_(std::min(blocks_for(vectors.rows), max_blocks) * State::max_sums_size),
        states_(Array<State>::uninitialized(exec, max_columns)),
        arrivals_(Array<unsigned>::from_vector(exec, std::vector<unsigned>(max_columns))),
        partials_(Array<std::byte>::uninitialized(exec, max_columns * partials_size_)),
        dots_(Array<Dots<T>>::uninitialized(exec, std::min(vectors.rows / warp_size + 1, max_dots))) {}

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
    launch(exec_, {.blocks = 1, .threads = dim3(parts > max_block_size ? max_block_size : block_size)},
           use_dots<T, State, Use>, control(column), dots_.data(), parts, use);
  }

 private:
  /// More partial sums than this take one block too long to add.
  static constexpr std::int64_t max_dots = 1 << 15;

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

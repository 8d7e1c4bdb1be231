#pragma once

#include <cstddef>
#include <span>

#include "core/cuda/shared_state.cuh"
#include "core/loops/runner.hpp"

namespace krylith::detail::cuda {

/// The right-hand sides of one launch, and where their blocks add up their sums. They lie along the grid's x, so that
/// they reach the same rows together, and all but the first find the preconditioner's diagonal in the cache.
template <class State>
struct Columns {
  State* states;
  unsigned* arrivals;
  std::byte* partials;
  std::int64_t partials_size;

  // Over several ranks a step is two launches. The first leaves its sums, and the second, which has no rows, finishes
  // from the total.
  void* own_sums = nullptr;
  const void* all_sums = nullptr;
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
                                                   std::int64_t column, Place place = along_x()) {
  typename Step::Sums sums{};
  const std::int64_t threads = std::int64_t{place.blocks} * blockDim.x;
  // Mirrored in whole warps, which keep to their lines of the cache.
  const std::int64_t end = ceil_div<std::int64_t>(vectors.rows, warp_size) * warp_size;
  for (std::int64_t k = std::int64_t{place.block} * blockDim.x + threadIdx.x; k < end; k += threads) {
    const std::int64_t i = runs_backwards<Step> ? (end - 1 - k) ^ (warp_size - 1) : k;
    if constexpr (requires { step.reads(); }) {
      const std::int64_t next = runs_backwards<Step> ? i - threads : i + threads;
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
  await_earlier_kernels();
  const std::int64_t j = blockIdx.x;
  const State state = columns.states[j];
  if (state.stopped()) return;

  [[maybe_unused]] Sums sums = sum_own_rows(step, state, vectors, j, along_y());
  if constexpr (HasFinish<Step, State>) {
    if (!sum_grid(sums, reinterpret_cast<Sums*>(columns.partials + j * columns.partials_size), columns.arrivals + j,
                  along_y()))
      return;
    if constexpr (!std::is_empty_v<Sums>) {
      if (columns.own_sums != nullptr) {
        if (threadIdx.x == 0) static_cast<Sums*>(columns.own_sums)[j] = sums;
        return;
      }
      if (columns.all_sums != nullptr && threadIdx.x == 0) sums = static_cast<const Sums*>(columns.all_sums)[j];
    }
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

/// The right-hand sides lie along the grid's y. Given a place for `own_dots`, it leaves them there unused.
template <class T, class State, class Use>
__global__ void __launch_bounds__(max_block_size)
    use_dots(State* states, FusedDots<T> fused, int count, Dots<T>* partials, unsigned* arrivals, Use use,
             Dots<T>* own_dots) {
  await_earlier_kernels();
  State& state = states[blockIdx.y];
  if (state.stopped()) return;
  const Dots<T>* parts = fused.partials + std::int64_t{blockIdx.y} * fused.capacity;
  Dots<T> dots;
  for (std::int64_t k = thread_index(); k < count; k += thread_count()) dots += parts[k];
  if (gridDim.x == 1) {
    dots = sum_block(dots);
  } else if (!sum_grid(dots, partials + blockIdx.y * gridDim.x, arrivals + blockIdx.y)) {
    return;
  }
  if (threadIdx.x != 0) return;
  if (own_dots != nullptr) {
    own_dots[blockIdx.y] = dots;
  } else {
    use.finish(state, dots);
  }
}

/// Steps as kernels on the executor's stream. The last block to end a step runs its `finish`.
template <class T, class State>
class Steps {
 public:
  static constexpr std::string_view name = "stream";

  /// Long enough to hide the host's reading of the states, and short enough that little is launched after a stop.
  static constexpr int default_batch = 16;
  static constexpr bool sums_in_registers = true;

  Steps(const Executor& exec, const RowDistribution& distribution, const Vectors<T>& vectors, std::int64_t max_columns)
      : exec_(exec),
        distribution_(distribution),
        vectors_(vectors),
        partials_size_(std::min(blocks_for(vectors.rows), max_blocks) * State::max_sums_size),
        states_(Array<State>::uninitialized(exec, max_columns)),
        arrivals_(Array<unsigned>::from_vector(exec, std::vector<unsigned>(max_columns))),
        partials_(Array<std::byte>::uninitialized(exec, max_columns * partials_size_)),
        dots_(Array<Dots<T>>::uninitialized(exec,
                                            std::min(max_columns, columns_a_pass) * room_for_dots(max_columns > 1))),
        exchanged_(allocate_pinned(exec, distribution.is_split() ? max_columns * State::max_sums_size : 0)) {}

  void upload(std::span<const State> states) { gpu(exec_).copy(states.data(), states_.data(), states.size_bytes()); }
  void download(std::span<State> states) {
    gpu(exec_).copy(states_.data(), states.data(), states.size_bytes());
    exec_.synchronize();
  }
  State* control(std::int64_t column) { return states_.data() + column; }

  template <class Step>
  void run(std::span<const State> states, const Step& step) {
    using Sums = Step::Sums;
    static_assert(sizeof(Sums) <= State::max_sums_size);
    const auto kernel = run_step<T, State, Step>;
    const auto over = [&](const Vectors<T>& vectors, void* own_sums, const void* all_sums) {
      launch(exec_,
             {.blocks = dim3(states.size(), resident_blocks_for(exec_, kernel, vectors.rows)), .starts_early = true},
             kernel, vectors, {states_.data(), arrivals_.data(), partials_.data(), partials_size_, own_sums, all_sums},
             step);
    };
    over(vectors_, exchanged_.get(), nullptr);
    if (distribution_.is_split() && !std::is_empty_v<Sums>) over({}, nullptr, add_up_ranks<Sums>(states));
  }

  FusedDots<T> dots_with(const T* w, bool is_shared) {
    return {w, dots_.data(), static_cast<int>(room_for_dots(is_shared))};
  }

  template <class Use>
  void finish_dots(std::span<const State> states, std::int64_t first, std::int64_t columns, int parts, Use use) {
    static_assert(sizeof(Dots<T>) <= State::max_sums_size);
    const auto over = [&](const FusedDots<T>& dots, int count, Dots<T>* own_dots) {
      const int blocks = count <= 8 * max_block_size ? 1 : std::min(count / max_block_size, block_size);
      launch(exec_,
             {.blocks = dim3(blocks, columns),
              .threads = dim3(count > max_block_size ? max_block_size : block_size),
              .starts_early = true},
             use_dots<T, State, Use>, control(first), dots, count, reinterpret_cast<Dots<T>*>(partials_.data()),
             arrivals_.data(), use, own_dots);
    };
    over(dots_with(nullptr, columns > 1), parts, static_cast<Dots<T>*>(exchanged_.get()));
    if (distribution_.is_split()) over({nullptr, add_up_ranks<Dots<T>>(states.subspan(first, columns)), 1}, 1, nullptr);
  }

 private:
  /// The host's states may be a batch old, but they are so on every rank.
  template <class Sums>
  Sums* add_up_ranks(std::span<const State> states) {
    exec_.synchronize();
    auto* const sums = static_cast<Sums*>(exchanged_.get());
    for (std::size_t j = 0; j < states.size(); ++j) {
      if (!states[j].stopped()) sums[j] = distribution_.total(sums[j]);
    }
    return sums;
  }

  /// For one column: enough for a thread to each row and some padding, and in a smaller system for several.
  std::int64_t room_for_dots(bool is_shared) const {
    const std::int64_t most = vectors_.rows / warp_size;
    return (is_shared ? most : std::max(vectors_.rows / block_size, std::min<std::int64_t>(most, 1 << 15))) + 16;
  }

  Executor exec_;
  RowDistribution distribution_;
  Vectors<T> vectors_;
  std::int64_t partials_size_;
  Array<State> states_;
  Array<unsigned> arrivals_;
  Array<std::byte> partials_;
  Array<Dots<T>> dots_;
  std::shared_ptr<void> exchanged_;  ///< each column's sums on their way to the other ranks and back; null without any
};

template <class T, class State>
using StreamRunner = HostRunner<T, State, Steps<T, State>>;

}  // namespace krylith::detail::cuda

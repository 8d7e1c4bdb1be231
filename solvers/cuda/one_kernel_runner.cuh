#pragma once

#include "solvers/cuda/grid_runner.cuh"

namespace krylith::detail::cuda {

template <class State>
inline constexpr bool has_wide_sums = State::max_sums_size > max_narrow_sums;

template <class State>
inline constexpr int most_threads = has_wide_sums<State> ? block_size : max_block_size;

/// Each block works on its own copy of the state, and the first writes it back.
template <class T, class Method, class State = Method::State>
__global__ void __launch_bounds__(most_threads<State>, 1)
    run_batch(GridSystem<T, State> system, Method method, State* kept, std::int64_t first, int count) {
  if (kept->stopped()) return;
  on_shared_copy(*kept, /*write_back=*/blockIdx.x == 0, [&](State& state) {
    GridRunner<T, State> run(system, state);
    for (int k = 0; k < count && !state.stopped(); ++k) method.iterate(run, first + k);
  });
}

/// The stream runner, except that a whole batch of iterations is one cooperative launch.
template <class T, class Method, class State = Method::State>
class OneKernelRunner : public StreamRunner<T, State> {
 public:
  /// Shorter for a large matrix, so that a launch stays well within a display's watchdog and the caller's patience.
  static int default_batch(const OperatorImpl<T>& A, std::int64_t columns) {
    constexpr std::int64_t entries_a_launch = std::int64_t{1} << 32;
    const auto matrix = matrix_for(A, columns);
    if (!matrix) return StreamRunner<T, State>::default_batch(A, columns);
    return static_cast<int>(std::clamp<std::int64_t>(entries_a_launch / (matrix->entries() + 1), 1, max_batch));
  }

  static std::string_view name(const OperatorImpl<T>& A, std::int64_t columns) {
    return matrix_for(A, columns) ? "one-kernel" : StreamRunner<T, State>::name(A, columns);
  }

  /// Whether it can run this system, and faster than separate kernels would.
  static bool suits(const Method& method, const OperatorImpl<T>& A, const OperatorImpl<T>& M) {
    const Gpu& device = gpu(A.executor());
    // With so few threads, a second row to each costs more than the launches do.
    if (has_wide_sums<State> && A.rows() > std::int64_t{device.multiprocessors()} * block_size) return false;
    return device.attribute(cudaDevAttrCooperativeLaunch) != 0 && method.scalars() <= State::max_shared_scalars &&
           M.as_scaling() && GridMatrix<T>::of(A);
  }

  OneKernelRunner(const System<T>& system, std::int64_t max_columns)
      : StreamRunner<T, State>(system, max_columns),
        A_(system.A),
        vectors_(system.vectors),
        partials_(Array<Partial<State>>::uninitialized(A_.executor(), 2 * gpu(A_.executor()).multiprocessors())) {}

  void iterate(const Method& method, std::int64_t first, int count) {
    // New values may have changed what multiplies.
    const auto matrix = matrix_for(A_, std::ssize(this->states()));
    if (!matrix) return StreamRunner<T, State>::iterate(method, first, count);
    for (std::int64_t j = 0; j < std::ssize(this->states()); ++j) {
      if (this->states()[j].stopped()) continue;
      launch(A_.executor(), grid_for(matrix->threads()), run_batch<T, Method>, {*matrix, vectors_, j, partials_.data()},
             method, this->steps().control(j), first, count);
    }
  }

 private:
  /// A launch takes one column. Nothing if there is so much work that columns do better to share their products.
  static std::optional<GridMatrix<T>> matrix_for(const OperatorImpl<T>& A, std::int64_t columns) {
    const auto matrix = GridMatrix<T>::of(A);
    const bool shares = matrix && columns > 1 && A.for_columns(std::min(columns, columns_a_pass)) != nullptr &&
                        (columns > columns_a_pass || columns * matrix->entries() > 4'000'000);
    return shares ? std::nullopt : matrix;
  }

  /// At most a block to each multiprocessor. Small blocks pass their barriers sooner, and large ones keep memory
  /// busier.
  Grid grid_for(std::int64_t work) const {
    const int multiprocessors = gpu(A_.executor()).multiprocessors();
    const std::int64_t share = ceil_div<std::int64_t>(work, multiprocessors);
    const int wanted = share < block_size ? block_size : (share <= 2048 ? 2 * block_size : max_block_size);
    const int threads = std::min(wanted, most_threads<State>);
    return {.blocks = dim3(std::min(blocks_for(work, threads), multiprocessors)),
            .threads = dim3(threads),
            .cooperative = true};
  }

  const OperatorImpl<T>& A_;
  Vectors<T> vectors_;
  Array<Partial<State>> partials_;
};

}  // namespace krylith::detail::cuda

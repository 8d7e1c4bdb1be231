#pragma once

#include <cooperative_groups.h>

#include "core/cuda/stream_runner.cuh"
#include "formats/csr_impl.hpp"
#include "formats/cuda/rows.cuh"

namespace krylith::detail::cuda {

/// The most that one block sums in a step of the one-kernel runner.
struct alignas(16) Partial {
  std::byte bytes[16];
};

template <class T>
struct GridSystem {
  CsrView<T, std::int32_t> A;
  RowThreads<> threads;
  Vectors<T> vectors;
  std::int64_t column;
  Partial* partials;  ///< two for each block
};

/// The runner inside the kernel. Steps end at a barrier across the grid. Every thread then adds the same partial sums
/// in the same order and finishes its own copy of the state, which saves a second barrier.
template <class T, class State>
class GridRunner {
 public:
  __device__ GridRunner(const GridSystem<T>& system, State& state) : system_(system), state_(state) {}

  template <class Step>
  __device__ __forceinline__ void operator()(const Step& step) {
    if (state_.stopped()) return;
    typename Step::Sums sums{};
    for (std::int64_t i = thread_index(); i < system_.vectors.rows; i += thread_count()) {
      step(state_, system_.vectors.row(system_.column, i), sums);
    }
    sums = total(sums);
    if constexpr (HasFinish<Step, State>) step.finish(state_, sums);
  }

  template <class Use>
  __device__ __forceinline__ void multiply(int x, int y, int w, Use use) {
    if (state_.stopped()) return;
    Dots<T> dots;
    for (std::int64_t thread = thread_index(); thread < system_.threads.count; thread += thread_count()) {
      store_row_with_dots(system_.A, vector(x), vector(y), vector(w), system_.threads, thread, dots);
    }
    use.finish(state_, total(dots));
  }

  /// M is diagonal here, so the step before has applied it.
  template <class... Arguments>
  __device__ void precondition(Arguments... /*arguments*/) {}

 private:
  __device__ T* vector(int slot) const { return system_.vectors.vector(system_.column, slot); }

  __device__ NoSums total(NoSums none) {
    cooperative_groups::this_grid().sync();
    return none;
  }

  template <class Sums>
  __device__ __forceinline__ Sums total(Sums sums) {
    static_assert(sizeof(Sums) <= sizeof(Partial));
    __shared__ Uninitialized<Sums, 1> broadcast;
    // Two buffers take turns, as a fast block writes its next sums while a slow one still reads these.
    odd_ = !odd_;
    auto* partials = reinterpret_cast<Sums*>(system_.partials + (odd_ ? gridDim.x : 0));
    sums = sum_block(sums);
    if (threadIdx.x == 0) partials[blockIdx.x] = sums;
    cooperative_groups::this_grid().sync();
    sums = sum_partials(partials, static_cast<int>(gridDim.x));
    if (threadIdx.x == 0) broadcast[0] = sums;
    __syncthreads();
    return broadcast[0];
  }

  const GridSystem<T>& system_;
  State& state_;
  bool odd_ = false;
};

/// Fewer, larger blocks meet sooner at a barrier.
inline constexpr int grid_block_size = 512;

template <class T, class Method>
__global__ void __launch_bounds__(grid_block_size)
    run_batch(GridSystem<T> system, Method method, typename Method::State* shared, std::int64_t first, int count) {
  auto state = *shared;
  if (state.stopped()) return;
  if (thread_index() != 0) state.history = nullptr;
  GridRunner<T, typename Method::State> run(system, state);
  for (int k = 0; k < count && !state.stopped(); ++k) method.iterate(run, first + k);
  if (thread_index() == 0) *shared = state;
}

/// The stream runner, except that a whole batch of iterations is one cooperative launch.
template <class T, class State>
class OneKernelRunner : public StreamRunner<T, State> {
 public:
  static constexpr std::string_view name = "one-kernel";
  static constexpr int default_batch = max_batch;

  /// Whether it can run this system, and launches would cost much of the time.
  static bool suits(const OperatorImpl<T>& A, const OperatorImpl<T>& M) {
    const auto* csr = dynamic_cast<const Matrix*>(&A);
    if (csr == nullptr || !M.as_scaling()) return false;
    const Kernel kernel = csr->choice().kernel;
    int cooperative = 0;
    check(cudaDeviceGetAttribute(&cooperative, cudaDevAttrCooperativeLaunch, A.executor().device()),
          "inspecting the GPU");
    return cooperative != 0 && (kernel == Kernel::scalar || kernel == Kernel::vector) &&
           csr->rows() + csr->view().nnz <= max_items;
  }

  OneKernelRunner(const System<T>& system, std::int64_t max_columns)
      : StreamRunner<T, State>(system, max_columns),
        A_(static_cast<const Matrix&>(system.A)),
        vectors_(system.vectors),
        partials_(Array<Partial>::uninitialized(A_.executor(), 2 * std::min(blocks_for(threads().count), max_blocks))) {
  }

  template <class Method>
  void iterate(const Method& method, std::int64_t first, int count) {
    const auto kernel = run_batch<T, Method>;
    const dim3 blocks(resident_blocks_for(A_.executor(), kernel, threads().count, grid_block_size));
    for (std::int64_t j = 0; j < std::ssize(this->states()); ++j) {
      if (this->states()[j].stopped()) continue;
      launch(A_.executor(), {.blocks = blocks, .threads = grid_block_size, .cooperative = true}, kernel,
             {A_.view(), threads(), vectors_, j, partials_.data()}, method, this->steps().control(j), first, count);
    }
  }

 private:
  using Matrix = CsrImpl<T, std::int32_t>;

  /// Rows plus entries. At 8 million, separate kernels are already nearly as fast on an H100.
  static constexpr std::int64_t max_items = 10'000'000;

  RowThreads<> threads() const { return row_threads(A_.rows(), A_.choice().lanes); }

  const Matrix& A_;
  Vectors<T> vectors_;
  Array<Partial> partials_;
};

}  // namespace krylith::detail::cuda

#include "core/cuda/await.cuh"
#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "preconditioners/incomplete/numerical_factors.hpp"

// A triangular system in one launch, whose warps wait for one another's unknowns.

namespace krylith::detail {
namespace factor {
namespace {

template <class W>
__global__ void __launch_bounds__(cuda::block_size)
    solve_tasks(TriangularView<W> A, const std::int32_t* order, const Task* tasks, std::int64_t count, const W* b, W* x,
                const Control* control) {
  if (control != nullptr && !control->wants_products()) return;
  auto* const last_drawn = reinterpret_cast<unsigned*>(x + A.rows);
  const int in_warp = static_cast<int>(threadIdx.x) % cuda::warp_size;
  for (;;) {
    const unsigned drawn = cuda::draw_task(last_drawn);
    if (drawn >= count) return;
    const auto [first, rows, shift] = tasks[drawn];
    const int lanes = 1 << shift;
    const int lane = in_warp & (lanes - 1);
    const bool has_row = in_warp >> shift < rows;
    const std::int32_t i = order[first + (has_row ? in_warp >> shift : 0)];

    const W scale = A.unknown(i, 1);
    W rest = lane == 0 ? b[i] : W{0};
    for (std::int64_t k = A.offsets[i] + lane, end = has_row ? A.offsets[i + 1] : 0; k < end; k += lanes) {
      const W a = A.values[k];
      rest -= a * cuda::await(x + A.columns[k]);
    }
    rest = cuda::sum_lanes(rest, lanes);
    if (has_row && lane == 0) cuda::publish(x + i, scale * rest);
  }
}

}  // namespace

template <class W>
void solve_on_gpu(const TriangularView<W>& A, const Schedule& schedule, const W* b, W* x, const Control* control) {
  const Executor& exec = schedule.tasks.executor();
  const DeviceScope scope(exec.device());
  cuda::check(cudaMemsetAsync(x, 0xff, (A.rows + std::size_t{1}) * sizeof(W), exec.stream()), "clearing memory");
  // Warps some levels ahead fetch their rows early. More would only crowd the cache with their waiting.
  const std::int64_t count = schedule.tasks.size();
  const std::int64_t warps = std::min(count, 256 + 16 * count / schedule.levels);
  const int blocks = cuda::resident_blocks_for(exec, solve_tasks<W>, warps * cuda::warp_size);
  cuda::launch(exec, {.blocks = dim3(blocks)}, solve_tasks<W>, A, schedule.order.data(), schedule.tasks.data(), count,
               b, x, control);
}

#define KRYLITH_INSTANTIATE_WIDE(W) \
  template void solve_on_gpu(const TriangularView<W>&, const Schedule&, const W*, W*, const Control*);
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE_WIDE)

}  // namespace factor

#define KRYLITH_INSTANTIATE(T)                              \
  KRYLITH_COMPILE_FOR_EACH(factor::PermuteInput<Native<T>>) \
  KRYLITH_COMPILE_FOR_EACH(factor::PermuteOutput<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

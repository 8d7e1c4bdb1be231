#include "core/cuda/teams.cuh"
#include "core/instantiate.hpp"
#include "solvers/batch/checked_solve.hpp"

namespace krylith::detail::batch {
namespace {

struct BlockGroup {
  /// The fewer the items, the more lanes share each.
  template <class Body>
  static __device__ __forceinline__ void for_each(std::int32_t begin, std::int32_t end, const Body& body) {
    const int threads = static_cast<int>(blockDim.x);
    const int shift = min(max(__clz(end - begin - 1) - __clz(threads - 1), 0), 5);
    const cuda::Team team(1 << shift);
    const int in_warp = (static_cast<int>(threadIdx.x) % cuda::warp_size) >> shift;
    for (std::int32_t i = begin + team.in_block(); i - in_warp < end; i += threads >> shift)
      body(team, min(i, end - 1), i < end && team.lane == 0);
    __syncthreads();
  }

  template <class Work>
  static __device__ __forceinline__ void once(const Work& work) {
    __syncthreads();
    if (threadIdx.x == 0) work();
    __syncthreads();
  }

  template <class Sums>
  static __device__ __forceinline__ Sums total(Sums sums) {
    __shared__ cuda::Uninitialized<Sums, 1> shared;
    sums = cuda::sum_block(sums);
    if (threadIdx.x == 0) shared[0] = sums;
    __syncthreads();
    return shared[0];
  }
};

/// A block takes system after system. Without `work`, it keeps its own in shared memory.
template <class T, class Plan>
__global__ void __launch_bounds__(cuda::block_size, std::is_same_v<Plan, PlanView> ? 4 : 2)
    solve_systems(const __grid_constant__ Batch<T> batch, const __grid_constant__ Plan plan, std::int64_t systems,
                  Wide<T>* work) {
  extern __shared__ Slot<double> shared_work[];
  auto* const own =
      work == nullptr ? reinterpret_cast<Wide<T>*>(shared_work) : work + blockIdx.x * batch.work_size(plan);
  for (std::int64_t j = blockIdx.x; j < systems; j += gridDim.x) {
    const Finding finding = CheckedSolve<T, BlockGroup, Plan>(batch, plan, j, own).solve();
    BlockGroup::once([&] { batch.findings[j] = finding; });
  }
}

}  // namespace

template <class T, class Plan>
void solve_on_gpu(const Executor& exec, const Batch<T>& batch, const Plan& plan, std::int64_t systems) {
  constexpr std::int64_t most_bytes = std::int64_t{1} << 30;
  constexpr std::int64_t most_bytes_to_share = 8 << 10;  // with more, too few blocks run at once
  const std::int64_t bytes = batch.work_size(plan) * std::int64_t{sizeof(Wide<T>)};
  const int threads = batch.order < 500 ? 64 : batch.order < 2000 ? 128 : cuda::block_size;
  if (bytes <= most_bytes_to_share) {
    const cuda::Grid grid{dim3(cuda::blocks_for(systems, 1)), dim3(threads), static_cast<std::size_t>(bytes)};
    return cuda::launch(exec, grid, solve_systems<T, Plan>, batch, plan, systems, nullptr);
  }
  const std::int64_t blocks = std::min({systems, std::int64_t{cuda::max_blocks}, most_bytes / bytes + 1});
  auto work = Array<Wide<T>>::uninitialized(exec, blocks * batch.work_size(plan));
  cuda::launch(exec, {.blocks = dim3(blocks), .threads = dim3(threads)}, solve_systems<T, Plan>, batch, plan, systems,
               work.data());
}

#define KRYLITH_COMPILE_PLAN(T, ...) \
  template void solve_on_gpu(const Executor&, const Batch<Native<T>>&, const __VA_ARGS__&, std::int64_t);
#define KRYLITH_INSTANTIATE(T)                                         \
  KRYLITH_COMPILE_PLAN(T, PlanView)                                    \
  KRYLITH_COMPILE_PLAN(T, KrylovPlan<Wide<Native<T>>, CgMethod>)       \
  KRYLITH_COMPILE_PLAN(T, KrylovPlan<Wide<Native<T>>, BicgstabMethod>) \
  KRYLITH_COMPILE_PLAN(T, KrylovPlan<Wide<Native<T>>, GmresMethod>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::batch

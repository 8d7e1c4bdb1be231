#include "core/cuda/teams.cuh"
#include "core/instantiate.hpp"
#include "solvers/batch/small_lu.hpp"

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

  template <class Sums>
  static __device__ __forceinline__ Sums total(Sums sums) {
    __shared__ cuda::Uninitialized<Sums, 1> shared;
    sums = cuda::sum_block(sums);
    if (threadIdx.x == 0) shared[0] = sums;
    __syncthreads();
    return shared[0];
  }
};

/// A block takes system after system, and keeps its work in the caches.
template <class T>
__global__ void __launch_bounds__(cuda::block_size)
    solve_systems(const __grid_constant__ Batch<T> batch, std::int64_t systems, Slot<Wide<T>>* work) {
  for (std::int64_t j = blockIdx.x; j < systems; j += gridDim.x) {
    const Finding finding = SmallLu<T, BlockGroup>(batch, j, work + blockIdx.x * batch.slots_of_work()).solve();
    if (threadIdx.x == 0) batch.findings[j] = finding;
  }
}

}  // namespace

template <class T>
void solve_on_gpu(const Executor& exec, const Batch<T>& batch, std::int64_t systems) {
  constexpr std::int64_t most_bytes = std::int64_t{1} << 30;
  const int threads = std::clamp<int>(std::bit_floor<unsigned>(batch.plan.slots / batch.plan.levels + 1), cuda::warp_size,
                                      cuda::block_size);
  const std::int64_t resident = cuda::gpu(exec).resident_blocks(reinterpret_cast<const void*>(solve_systems<T>), threads);
  const std::int64_t fitting = most_bytes / (batch.slots_of_work() * std::int64_t{sizeof(Slot<Wide<T>>)}) + 1;
  const std::int64_t blocks = std::min({systems, resident, fitting});
  auto work = Array<Slot<Wide<T>>>::uninitialized(exec, blocks * batch.slots_of_work());
  cuda::launch(exec, {.blocks = dim3(blocks), .threads = dim3(threads)}, solve_systems<T>, batch, systems, work.data());
}

#define KRYLITH_INSTANTIATE(T) template void solve_on_gpu(const Executor&, const Batch<Native<T>>&, std::int64_t);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::batch

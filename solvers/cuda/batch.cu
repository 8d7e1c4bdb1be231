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

/// A block takes system after system. Without `work`, it keeps its own in shared memory.
template <class T>
__global__ void __launch_bounds__(cuda::block_size, 4)
    solve_systems(const __grid_constant__ Batch<T> batch, std::int64_t systems, Slot<Wide<T>>* work) {
  extern __shared__ Slot<double> shared_work[];
  auto* const own =
      work == nullptr ? reinterpret_cast<Slot<Wide<T>>*>(shared_work) : work + blockIdx.x * batch.slots_of_work();
  for (std::int64_t j = blockIdx.x; j < systems; j += gridDim.x) {
    const Finding finding = SmallLu<T, BlockGroup>(batch, j, own).solve();
    if (threadIdx.x == 0) batch.findings[j] = finding;
  }
}

}  // namespace

template <class T>
void solve_on_gpu(const Executor& exec, const Batch<T>& batch, std::int64_t systems) {
  constexpr std::int64_t most_bytes = std::int64_t{1} << 30;
  constexpr std::int64_t most_shared_bytes = 8 << 10;  // with more, too few blocks run at once
  const std::int64_t bytes = batch.slots_of_work() * std::int64_t{sizeof(Slot<Wide<T>>)};
  const int threads = batch.plan.order < 500 ? 64 : batch.plan.order < 2000 ? 128 : cuda::block_size;
  if (bytes <= most_shared_bytes) {
    const cuda::Grid grid{dim3(cuda::blocks_for(systems, 1)), dim3(threads), static_cast<std::size_t>(bytes)};
    return cuda::launch(exec, grid, solve_systems<T>, batch, systems, nullptr);
  }
  const std::int64_t blocks = std::min({systems, std::int64_t{cuda::max_blocks}, most_bytes / bytes + 1});
  auto work = Array<Slot<Wide<T>>>::uninitialized(exec, blocks * batch.slots_of_work());
  cuda::launch(exec, {.blocks = dim3(blocks), .threads = dim3(threads)}, solve_systems<T>, batch, systems, work.data());
}

#define KRYLITH_INSTANTIATE(T) template void solve_on_gpu(const Executor&, const Batch<Native<T>>&, std::int64_t);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::batch

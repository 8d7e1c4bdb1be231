#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "core/cuda/backend.hpp"
#include "core/portable.hpp"

namespace krylith::detail::cuda {

inline constexpr int warp_size = 32;
inline constexpr int block_size = 256;
inline constexpr int max_block_size = 1024;
inline constexpr unsigned whole_warp = 0xffffffffU;

/// The most blocks that write partial sums.
inline constexpr int max_blocks = 2048;

__device__ inline std::int64_t thread_index() { return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline std::int64_t thread_count() { return std::int64_t{gridDim.x} * blockDim.x; }

/// A block's place among those that share some work.
struct Place {
  unsigned block;
  unsigned blocks;
};

__device__ inline Place along_x() { return {blockIdx.x, gridDim.x}; }
__device__ inline Place along_y() { return {blockIdx.y, gridDim.y}; }

/// Blocks enough for one thread an item, within the limit of a grid.
inline int blocks_for(std::int64_t items, int threads = block_size) {
  return static_cast<int>(std::clamp<std::int64_t>(ceil_div<std::int64_t>(items, threads), 1, INT32_MAX));
}

/// The same, but no more than run at once. Such a grid has few sums to add.
template <class Kernel>
int resident_blocks_for(const Executor& exec, Kernel* kernel, std::int64_t items, int threads = block_size) {
  const int resident = gpu(exec).resident_blocks(reinterpret_cast<const void*>(kernel), threads);
  return std::min({blocks_for(items, threads), resident, max_blocks});
}

/// Waits until the kernels before this one have ended, and then lets the next one start, if that `starts_early`.
__device__ __forceinline__ void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// The most shared memory that a block may ask for, beside a little of its own for sums.
inline int most_shared_bytes(const Executor& exec) {
  return gpu(exec).attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - 1024;
}

template <class Kernel>
void allow_most_shared_bytes(const Executor& exec, Kernel* kernel) {
  const DeviceScope scope(exec.device());
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes(exec)),
        "reserving shared memory");
}

struct Grid {
  dim3 blocks;
  dim3 threads = block_size;
  std::size_t shared_bytes = 0;
  bool cooperative = false;

  /// It may start while the kernel before it ends, which saves a few microseconds. All of its threads must then call
  /// `await_earlier_kernels` before they touch what those may.
  bool starts_early = false;
};

template <class... Parameters>
void launch(const Executor& exec, Grid grid, void (*kernel)(Parameters...),
            std::type_identity_t<Parameters>... arguments) {
  const DeviceScope scope(exec.device());
  cudaLaunchAttribute attribute{};
  if (grid.cooperative) {
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
  } else if (grid.starts_early && gpu(exec).can_start_early(reinterpret_cast<const void*>(kernel))) {
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed = 1;
  }
  const cudaLaunchConfig_t config{grid.blocks,   grid.threads, grid.shared_bytes,
                                  exec.stream(), &attribute,   attribute.id == cudaLaunchAttributeIgnore ? 0U : 1U};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

}  // namespace krylith::detail::cuda

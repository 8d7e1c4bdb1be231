#include <algorithm>

#include "core/cuda/runtime.hpp"

#ifndef __CUDA_ARCH_LIST__    // which only nvcc defines, and clang-tidy doesn't
#define __CUDA_ARCH_LIST__ 0  // NOLINT(bugprone-reserved-identifier)
#endif

namespace krylith::detail::cuda {
namespace {

__global__ void probe() {}

}  // namespace

int oldest_architecture() { return std::min({__CUDA_ARCH_LIST__}) / 10; }

cudaError_t load_probe() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, probe);
}

}  // namespace krylith::detail::cuda

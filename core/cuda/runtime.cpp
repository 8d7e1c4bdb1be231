#include "core/cuda/runtime.hpp"

#include <fmt/format.h>

#include "krylith/error.hpp"

namespace krylith::detail::cuda {

void throw_failure(std::string_view library, std::string_view activity, std::string_view cause, bool out_of_memory) {
  const std::string message = fmt::format("{} failed while {}: {}", library, activity, cause);
  if (out_of_memory) throw OutOfMemory(message);
  throw DeviceError(message);
}

void check(cudaError_t status, std::string_view activity) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the caller's next check of its own would find our error
  throw_failure("CUDA", activity, cudaGetErrorString(status), status == cudaErrorMemoryAllocation);
}

int attribute_of(int device, cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "inspecting the GPU");
  return value;
}

}  // namespace krylith::detail::cuda

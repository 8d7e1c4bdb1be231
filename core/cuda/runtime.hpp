#pragma once

#include <cuda_runtime_api.h>

#include <map>
#include <mutex>
#include <string_view>

// Helpers for calling the CUDA runtime.

namespace krylith::detail::cuda {

/// Throws OutOfMemory or DeviceError. `activity` completes "... failed while".
[[noreturn]] void throw_failure(std::string_view library, std::string_view activity, std::string_view cause,
                                bool out_of_memory);

void check(cudaError_t status, std::string_view activity);

int attribute_of(int device, cudaDeviceAttr which);

/// The value that `make` gives for a device, made once and never destroyed: CUDA may be gone before static destructors.
template <class Make>
auto once_for(int device, const Make& make) {
  static auto& mutex = *new std::mutex;
  static auto& values = *new std::map<int, decltype(make())>;
  const std::lock_guard lock(mutex);
  if (!values.contains(device)) values[device] = make();
  return values[device];
}

/// The lowest compute capability that the kernels were compiled for, as 75 for 7.5.
int oldest_architecture();

/// Loads an empty kernel on the current GPU. It is compiled as all the others are.
cudaError_t load_probe();

}  // namespace krylith::detail::cuda

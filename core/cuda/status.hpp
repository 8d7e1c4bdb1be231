#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

namespace krylith::detail::cuda {

/// Throws OutOfMemory or DeviceError. `activity` completes "... failed while".
[[noreturn]] void throw_failure(std::string_view library, std::string_view activity, std::string_view cause,
                                bool out_of_memory);

void check(cudaError_t status, std::string_view activity);

}  // namespace krylith::detail::cuda

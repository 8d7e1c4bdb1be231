#pragma once

#include <cuda_runtime_api.h>

namespace krylith::detail::cuda {

/// The lowest compute capability that the kernels were compiled for, as 75 for 7.5.
int oldest_architecture();

/// Loads an empty kernel on the current GPU. It is compiled as all the others are.
cudaError_t load_probe();

}  // namespace krylith::detail::cuda

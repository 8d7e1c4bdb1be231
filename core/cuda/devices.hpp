#pragma once

#include <string>

// The GPUs that are present, and which is current. Everything here is defined only if has_cuda.

namespace krylith::detail::cuda {

int device_count();
int current_device();

/// Makes a GPU current until the matching `leave_device`. DeviceScope calls them.
void enter_device(int device);
void leave_device() noexcept;

/// Whether a GPU is older than all that this build was compiled for. It opens no context there.
bool is_too_old(int device);

/// Why Krylith's kernels can't run on a GPU, with the remedy. Empty if they can. Unless the GPU is too old, it loads
/// one.
std::string why_unusable(int device);

}  // namespace krylith::detail::cuda

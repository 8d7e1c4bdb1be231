#include "krylith/detail/device_scope.hpp"

#include "core/cuda/devices.hpp"
#include "core/portable.hpp"

namespace krylith::detail {

DeviceScope::DeviceScope([[maybe_unused]] int device) {
  if constexpr (has_cuda) {
    has_entered_ = device >= 0 && device != cuda::current_device();
    if (has_entered_) cuda::enter_device(device);
  }
}

DeviceScope::~DeviceScope() {
  if constexpr (has_cuda) {
    if (has_entered_) cuda::leave_device();
  }
}

}  // namespace krylith::detail

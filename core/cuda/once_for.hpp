#pragma once

#include <map>
#include <mutex>

namespace krylith::detail::cuda {

/// The value that `make` gives for a device, made once and never destroyed: CUDA may be gone before static destructors.
template <class Make>
auto once_for(int device, const Make& make) {
  static auto& mutex = *new std::mutex;
  static auto& values = *new std::map<int, decltype(make())>;
  const std::lock_guard lock(mutex);
  if (!values.contains(device)) values[device] = make();
  return values[device];
}

}  // namespace krylith::detail::cuda

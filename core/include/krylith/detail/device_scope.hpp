#pragma once

namespace krylith::detail {

/// While it lives, a GPU is this thread's current one. Afterwards the thread is as it was, and no other GPU has been
/// touched. The device -1, which is the host's, changes nothing.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  bool has_entered_ = false;
};

}  // namespace krylith::detail

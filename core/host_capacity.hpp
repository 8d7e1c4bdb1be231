#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <string_view>

#include "krylith/error.hpp"

namespace krylith::detail {

/// All of this machine's memory, in bytes.
inline double host_capacity() {
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// Throws OutOfMemory if `what` needs more than all of this machine's memory. Linux may grant such a request piece by
/// piece, and then kill the process that uses it. `bytes` is a double so that no product of sizes can wrap.
inline void check_host_capacity(std::string_view what, double bytes) {
  const double capacity = host_capacity();
  if (bytes <= capacity) return;
  throw OutOfMemory(fmt::format("{} needs about {:.4g} GB of host memory, but this machine has {:.4g} GB", what,
                                bytes / 1e9, capacity / 1e9));
}

}  // namespace krylith::detail

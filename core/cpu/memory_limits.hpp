#pragma once

#include <filesystem>

namespace krylith::detail::cpu {

/// In bytes. Each is the least over the machine and every cgroup that holds this process.
struct MemoryLimits {
  double capacity = 0;
  double free = 0;  ///< with what the kernel can take back, such as cached files
  bool is_set_by_cgroup = false;
};

/// From /proc and the cgroup file systems, of version 1 or 2, under `root`.
MemoryLimits read_memory_limits(const std::filesystem::path& root);

}  // namespace krylith::detail::cpu

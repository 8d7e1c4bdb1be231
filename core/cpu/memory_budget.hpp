#pragma once

#include <cstddef>
#include <filesystem>

// Linux grants memory that it doesn't have, and kills the process that then touches it. So all that the library
// allocates on the host is first held against what is left of the machine's memory and of a container's limit.

namespace krylith::detail::cpu {

/// Whether there is room for so many more bytes, which the caller is about to allocate and touch.
bool has_room_for(std::size_t bytes) noexcept;

/// For a block that any thread may fill, at any time. Its untouched pages count as taken until `release_block`.
/// Null if there is no room.
void* allocate_block(std::size_t alignment, std::size_t bytes) noexcept;
void release_block(void* block) noexcept;

/// For a container's block, which is freed without notice. Touches it now if memory is short, and returns false if it
/// runs out meanwhile.
bool commit_if_short(void* block, std::size_t bytes) noexcept;

/// While it lives, so many more bytes count as free: the caller will release them as it fills its new blocks.
class ComingRelease {
 public:
  explicit ComingRelease(std::size_t bytes);
  ComingRelease(const ComingRelease&) = delete;
  ComingRelease& operator=(const ComingRelease&) = delete;
  ~ComingRelease();

 private:
  std::size_t bytes_;
};

/// So many processes, such as a node's ranks, draw on the same memory at the same moments.
void share_memory_among(int processes);

/// Where /proc and the cgroups are looked for. Tests set it, to give the process a limit.
void read_limits_under(const std::filesystem::path& root);

}  // namespace krylith::detail::cpu

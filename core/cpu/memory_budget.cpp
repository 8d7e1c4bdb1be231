#include "core/cpu/memory_budget.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <numeric>
#include <string>
#include <utility>

#include "core/cpu/memory_limits.hpp"
#include "core/memory/host_capacity.hpp"
#include "core/portable.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {
namespace cpu {
namespace {

using Clock = std::chrono::steady_clock;

/// Smaller requests are added up, and only counted together.
constexpr std::size_t large = 1 << 20;

thread_local std::size_t uncounted_bytes = 0;

/// The budget's own allocations mustn't come back to it.
thread_local bool is_in_budget = false;

/// The bytes of a block that have no memory behind them yet.
double untouched_bytes(std::byte* block, std::size_t bytes) {
  const std::size_t page = getpagesize();
  std::byte* const first = block - reinterpret_cast<std::uintptr_t>(block) % page;
  const std::size_t pages = bytes / page;
  std::array<unsigned char, 4096> states{};
  std::size_t untouched = 0;
  for (std::size_t done = 0; done < pages; done += states.size()) {
    const std::size_t count = std::min(states.size(), pages - done);
    if (mincore(first + done * page, count * page, states.data()) != 0) break;
    untouched += std::count_if(states.begin(), states.begin() + count, [](int state) { return state % 2 == 0; });
  }
  return static_cast<double>(untouched * page);
}

struct Budget {
  bool grants(double bytes) {
    if (bytes > allowance || Clock::now() >= expiry) {
      if (!fits(bytes)) {
        malloc_trim(0);  // to the kernel, what malloc keeps for reuse is in use
        if (!fits(bytes)) return false;
      }
    }
    allowance -= bytes;
    return true;
  }

  /// Asks the kernel, and renews the allowance.
  bool fits(double bytes) {
    read();
    // For code, stacks, page tables, and what is granted but not yet counted.
    const double free = limits.free + static_cast<double>(coming) - limits.capacity / 64 - 8.0 * large * processes;
    // Finding the untouched pages takes a while, and needn't be done if there is room for whole blocks.
    double promised = std::accumulate(blocks.begin(), blocks.end(), 0.0, [](double sum, const auto& block) {
      return sum + static_cast<double>(block.second);
    });
    if (2 * (promised + bytes) > free / processes) promised = untouched_in_blocks();
    allowance = (free / processes - promised) / 8;
    return bytes <= free - promised;
  }

  void read() {
    limits = read_memory_limits(root);
    allowance = 0;
    expiry = Clock::now() + std::chrono::milliseconds(100);
  }

  double untouched_in_blocks() {
    double total = 0;
    std::erase_if(blocks, [&](const auto& block) {
      const double untouched = untouched_bytes(block.first, block.second);
      total += untouched;
      return untouched == 0;
    });
    return total;
  }

  std::mutex mutex;
  std::string root = "/";
  MemoryLimits limits;
  int processes = 1;
  std::size_t coming = 0;                    ///< see ComingRelease
  std::map<std::byte*, std::size_t> blocks;  ///< the large ones that may have untouched pages

  /// What may be granted without asking the kernel again, until `expiry`. Negative when memory is short.
  double allowance = 0;
  Clock::time_point expiry;
};

/// Never destroyed, since a caller's static arrays may outlive ours.
Budget& the_budget() {
  alignas(Budget) static std::array<std::byte, sizeof(Budget)> storage;
  static Budget* const budget = [] {
    const auto unlock = [] { the_budget().mutex.unlock(); };
    pthread_atfork([] { the_budget().mutex.lock(); }, unlock, unlock);
    return new (storage.data()) Budget;
  }();
  return *budget;
}

/// Sole use of the budget.
class LockedBudget {
 public:
  LockedBudget() { is_in_budget = true; }
  LockedBudget(const LockedBudget&) = delete;
  LockedBudget& operator=(const LockedBudget&) = delete;
  ~LockedBudget() { is_in_budget = false; }

  Budget* operator->() const { return &the_budget(); }

 private:
  std::lock_guard<std::mutex> lock_{the_budget().mutex};
};

}  // namespace

bool has_room_for(std::size_t bytes) noexcept {
  if (is_in_budget) return true;
  if (bytes < large) uncounted_bytes += bytes;
  if (bytes < large && uncounted_bytes < large) return true;
  try {
    return LockedBudget()->grants(static_cast<double>(bytes < large ? std::exchange(uncounted_bytes, 0) : bytes));
  } catch (const std::bad_alloc&) {
    return false;
  }
}

// Piece by piece, since other processes may be doing the same.
bool commit_if_short(void* block, std::size_t bytes) noexcept {
  if (bytes < large || is_in_budget) return true;
  if (const LockedBudget budget; budget->allowance >= 0 || budget->coming > 0) return true;
  const std::size_t page = getpagesize();
  for (std::size_t first = 0; first < bytes; first += 4 * large) {
    const std::size_t end = std::min(first + 4 * large, bytes);
    if (!has_room_for(end - first)) return false;
    for (std::size_t k = first; k < end; k += page) static_cast<volatile char*>(block)[k] = 0;
  }
  return true;
}

void* allocate_block(std::size_t alignment, std::size_t bytes) noexcept {
  void* const block =
      has_room_for(bytes) ? std::aligned_alloc(alignment, ceil_div(bytes, alignment) * alignment) : nullptr;
  if (block == nullptr || bytes < large) return block;
  // Other processes can't see our untouched pages. A lone one leaves them to the threads that will use them.
  const bool is_shared = LockedBudget()->processes > 1;
  try {
    if (!is_shared || commit_if_short(block, bytes)) {
      LockedBudget()->blocks[static_cast<std::byte*>(block)] = bytes;
      return block;
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it ends as any other refusal
  }
  std::free(block);
  return nullptr;
}

void release_block(void* block) noexcept {
  if (malloc_usable_size(block) >= large) LockedBudget()->blocks.erase(static_cast<std::byte*>(block));
  std::free(block);
}

ComingRelease::ComingRelease(std::size_t bytes) : bytes_(bytes) { LockedBudget()->coming += bytes; }

ComingRelease::~ComingRelease() {
  const LockedBudget budget;
  budget->coming -= bytes_;
  budget->allowance -= static_cast<double>(bytes_);
}

void share_memory_among(int processes) {
  const LockedBudget budget;
  budget->processes = std::max(budget->processes, processes);
  budget->expiry = {};
}

void read_limits_under(const std::filesystem::path& root) {
  const LockedBudget budget;
  budget->root = root;
  budget->read();
}

}  // namespace cpu

double host_capacity() {
  const cpu::LockedBudget budget;
  if (budget->limits.capacity == 0 || cpu::Clock::now() >= budget->expiry) budget->read();
  return budget->limits.capacity;
}

std::string remark_on_memory_limit() {
  const cpu::MemoryLimits limits = cpu::LockedBudget()->limits;
  if (!limits.is_set_by_cgroup) return "";
  return fmt::format("; the memory limit of this container or job (its cgroup) is {:.3g} GB", limits.capacity / 1e9);
}

void check_host_capacity(std::string_view what, double bytes) {
  if (bytes < cpu::large) return;
  const double capacity = host_capacity();
  if (bytes <= capacity) return;
  const std::string remark = remark_on_memory_limit();
  throw OutOfMemory(
      fmt::format("{} needs about {:.4g} GB of host memory{}", what, bytes / 1e9,
                  remark.empty() ? fmt::format(", but this machine has {:.4g} GB", capacity / 1e9) : remark));
}

}  // namespace krylith::detail

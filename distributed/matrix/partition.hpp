#pragma once

#include <algorithm>
#include <numeric>

#include "distributed/communicator.hpp"

namespace krylith::detail::distributed {

/// Items that are numbered over all ranks, each of which owns a stretch of them.
class Partition {
 public:
  Partition(Communicator& comm, std::int64_t own_count) : starts_(comm.all_gather(own_count)), rank_(comm.rank()) {
    starts_.push_back(0);
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), std::int64_t{0});
  }

  /// One for each rank, and then the total.
  std::span<const std::int64_t> starts() const { return starts_; }
  std::int64_t total() const { return starts_.back(); }

  // This rank's.
  std::int64_t first() const { return starts_[rank_]; }
  std::int64_t end() const { return starts_[rank_ + 1]; }
  std::int64_t count() const { return end() - first(); }
  bool owns(std::int64_t item) const { return item >= first() && item < end(); }

 private:
  std::vector<std::int64_t> starts_;
  int rank_;
};

/// The place of an item in a sorted list, or of the first beyond it.
inline std::int64_t place_in(std::span<const std::int64_t> sorted, std::int64_t item) {
  return std::ranges::lower_bound(sorted, item) - sorted.begin();
}

inline void sort_without_repeats(std::vector<std::int64_t>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace krylith::detail::distributed

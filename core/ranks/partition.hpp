#pragma once

#include <algorithm>
#include <numeric>

#include "core/ranks/row_distribution.hpp"
#include "core/ranks/sorted_items.hpp"

namespace krylith::detail {

/// Items that are numbered over all ranks, each of which owns a stretch of them.
class Partition {
 public:
  Partition(Ranks& ranks, std::int64_t own_count)
      : ranks_(ranks.shared_from_this()), starts_(ranks.all_gather(own_count)), rank_(ranks.rank()) {
    starts_.push_back(0);
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), std::int64_t{0});
  }

  Ranks& ranks() const { return *ranks_; }
  RowDistribution distribution() const { return {ranks_.get(), first(), total()}; }

  /// One for each rank, and then the total.
  std::span<const std::int64_t> starts() const { return starts_; }
  std::int64_t total() const { return starts_.back(); }

  int owner_of(std::int64_t item) const {
    return static_cast<int>(std::ranges::upper_bound(starts_, item) - starts_.begin()) - 1;
  }

  /// How many ranks have any.
  int owner_count() const {
    return std::transform_reduce(starts_.begin(), starts_.end() - 1, starts_.begin() + 1, 0, std::plus(), std::less());
  }

  // This rank's.
  std::int64_t first() const { return starts_[rank_]; }
  std::int64_t end() const { return starts_[rank_ + 1]; }
  std::int64_t count() const { return end() - first(); }
  bool owns(std::int64_t item) const { return item >= first() && item < end(); }

 private:
  std::shared_ptr<Ranks> ranks_;
  std::vector<std::int64_t> starts_;
  int rank_;
};

/// Every rank's items, one rank after another, on all of them.
template <class X>
std::vector<X> all_gathered(Ranks& ranks, const std::vector<X>& own) {
  const Partition partition(ranks, std::ssize(own));
  std::vector<X> all(partition.total());
  std::ranges::copy(own, all.begin() + partition.first());
  ranks.all_gather_in_place(all.data(), sizeof(X), partition.starts());
  return all;
}

}  // namespace krylith::detail

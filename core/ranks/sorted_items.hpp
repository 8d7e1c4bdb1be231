#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

// Sets of numbers that aren't negative, as sorted lists. A large halo has a search for nearly every entry of a matrix.

namespace krylith::detail {

/// The place of an item in a sorted list, or of the first beyond it.
inline std::int64_t place_in(std::span<const std::int64_t> sorted, std::int64_t item) {
  return std::ranges::lower_bound(sorted, item) - sorted.begin();
}

void sort_without_repeats(std::vector<std::int64_t>& items);

/// Narrows `place_in` to a bucket of about one item.
class PlaceFinder {
 public:
  explicit PlaceFinder(std::span<const std::int64_t> sorted);

  /// With the list that it was made for.
  std::int64_t operator()(std::span<const std::int64_t> sorted, std::int64_t item) const {
    const auto bucket = std::clamp<std::int64_t>((item - least_) >> shift_, 0, std::ssize(starts_) - 2);
    const std::int32_t first = starts_[bucket];
    return shift_ == 0 && item <= most_ ? first
                                        : first + place_in(sorted.subspan(first, starts_[bucket + 1] - first), item);
  }

 private:
  std::int64_t least_;
  std::int64_t most_;
  int shift_ = 0;
  std::vector<std::int32_t> starts_;
};

}  // namespace krylith::detail

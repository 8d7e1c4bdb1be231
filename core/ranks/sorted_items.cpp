#include "core/ranks/sorted_items.hpp"

#include <bit>
#include <numeric>

namespace krylith::detail {

void sort_without_repeats(std::vector<std::int64_t>& items) {
  if (items.empty()) return;
  const auto [least, most] = std::ranges::minmax(items);
  const std::int64_t words = (most - least) / 64 + 1;
  if (words > std::ssize(items)) {
    std::ranges::sort(items);
    items.erase(std::ranges::unique(items).begin(), items.end());
    return;
  }
  std::vector<std::uint64_t> is_present(words);
  for (const std::int64_t item : items) is_present[(item - least) / 64] |= std::uint64_t{1} << (item - least) % 64;
  items.clear();
  for (std::int64_t word = 0; word < words; ++word) {
    for (std::uint64_t bits = is_present[word]; bits != 0; bits &= bits - 1)
      items.push_back(least + 64 * word + std::countr_zero(bits));
  }
  items.shrink_to_fit();
}

PlaceFinder::PlaceFinder(std::span<const std::int64_t> sorted)
    : least_(sorted.empty() ? 0 : sorted.front()), most_(sorted.empty() ? -1 : sorted.back()) {
  while ((most_ - least_) >> shift_ > 4 * std::ssize(sorted)) ++shift_;
  starts_.resize((std::max<std::int64_t>(most_ - least_, 0) >> shift_) + 2);
  for (const std::int64_t item : sorted) ++starts_[((item - least_) >> shift_) + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

}  // namespace krylith::detail

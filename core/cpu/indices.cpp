#include "core/loops/indices.hpp"

#include <numeric>
#include <utility>
#include <vector>

#include "core/cpu/chunks.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"

namespace krylith::detail::cpu {
namespace {

/// The most bits that one pass sorts by, so that a chunk's cursors stay in the first cache.
constexpr int max_digit_bits = 11;

/// One pass of a radix sort. A null `order` stands for 0, 1, 2...
template <class I>
void sort_by_digit(const Array<I>& keys, const I* order, int shift, int bits, Sorted<I>& sorted) {
  const Ranges ranges(keys.size(), chunk_length(keys.size()));
  const std::int64_t digits = std::int64_t{1} << bits;
  auto cursors = with_host_memory("sorting", [&] { return std::vector<std::int64_t>(ranges.count() * digits); });
  const auto cursor = [=, key = keys.data(), all = cursors.data()](int chunk, std::int64_t k) -> std::int64_t& {
    return all[chunk * digits + (key[k] >> shift & (digits - 1))];
  };

  for_each_chunk(keys.executor(), ranges.count(), [&](int chunk) {
    for (std::int64_t k = ranges.begin(chunk), end = ranges.end(chunk); k < end; ++k) ++cursor(chunk, k);
  });
  for (std::int64_t digit = 0, next = 0; digit < digits; ++digit) {
    for (int chunk = 0; chunk < ranges.count(); ++chunk) next += std::exchange(cursors[chunk * digits + digit], next);
  }
  for_each_chunk(keys.executor(), ranges.count(),
                 [&, key = keys.data(), new_keys = sorted.keys.data(), new_order = sorted.order.data()](int chunk) {
                   for (std::int64_t k = ranges.begin(chunk), end = ranges.end(chunk); k < end; ++k) {
                     const std::int64_t place = cursor(chunk, k)++;
                     new_keys[place] = key[k];
                     new_order[place] = order == nullptr ? static_cast<I>(k) : order[k];
                   }
                 });
}

}  // namespace

template <class I>
void prefix_sums(const Array<I>& counts, I* sums) {
  const Ranges ranges(counts.size(), chunk_length(counts.size()));
  const I* first = counts.data();
  std::array<I, max_chunks> totals{};
  for_each_chunk(counts.executor(), ranges.count(), [&](int chunk) {
    totals[chunk] = std::accumulate(first + ranges.begin(chunk), first + ranges.end(chunk), I{0});
  });
  std::partial_sum(totals.begin(), totals.end(), totals.begin());
  sums[0] = 0;
  for_each_chunk(counts.executor(), ranges.count(), [&](int chunk) {
    std::inclusive_scan(first + ranges.begin(chunk), first + ranges.end(chunk), sums + 1 + ranges.begin(chunk),
                        std::plus<I>(), chunk == 0 ? 0 : totals[chunk - 1]);
  });
}

template <class I>
void stable_sort(const Array<I>& keys, int bits, Sorted<I>& sorted) {
  const int passes = ceil_div(bits, max_digit_bits);
  const int digit_bits = ceil_div(bits, passes);
  sort_by_digit<I>(keys, nullptr, 0, digit_bits, sorted);

  const auto spare = [&] { return Array<I>::uninitialized(keys.executor(), passes > 1 ? keys.size() : 0); };
  Sorted<I> earlier{spare(), spare()};
  for (int pass = 1; pass < passes; ++pass) {
    std::swap(earlier, sorted);
    sort_by_digit<I>(earlier.keys, earlier.order.data(), pass * digit_bits, digit_bits, sorted);
  }
}

#define KRYLITH_INSTANTIATE(I)                    \
  template void prefix_sums(const Array<I>&, I*); \
  template void stable_sort(const Array<I>&, int, Sorted<I>&);
KRYLITH_FOR_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cpu

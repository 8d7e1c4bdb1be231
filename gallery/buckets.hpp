#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/cpu/chunks.hpp"
#include "gallery/generators.hpp"

namespace krylith::detail {

/// Keys, grouped by bucket and sorted within each.
template <class Key>
struct Buckets {
  std::span<Key> operator[](std::int64_t bucket) {
    return {keys.data() + offsets[bucket], keys.data() + offsets[bucket + 1]};
  }

  std::vector<std::int64_t> offsets;
  Array<Key> keys;
};

/// A parallel counting sort of `item(0)` to `item(count - 1)`, each a pair of a bucket and a key. It drops
/// those whose bucket is out of range.
/// Threads race for the places in a bucket; sorting it afterwards makes the result the same every time.
template <class Key, class Item>
Buckets<Key> sort_into_buckets(const Executor& host, std::int64_t buckets, std::int64_t count, const Item& item) {
  Buckets<Key> result{std::vector<std::int64_t>(buckets + 1), Array<Key>::uninitialized(host, 0)};
  std::vector<std::int64_t>& offsets = result.offsets;

  // An atomic update waits for its cache miss, so the items are made, and their counters fetched, a batch ahead.
  const auto for_each_item = [&](const auto& visit) {
    constexpr std::int64_t batch_size = 256;
    cpu::for_each_uneven(host, ceil_div(count, batch_size), [&](std::int64_t number) {
      const std::int64_t first = number * batch_size;
      std::array<std::pair<std::int64_t, Key>, batch_size> batch;
      std::int64_t size = 0;
      for (std::int64_t i = first; i < std::min(first + batch_size, count); ++i) {
        const std::int64_t bucket = (batch[size] = item(i)).first;
        if (bucket < 0 || bucket >= buckets) continue;
        __builtin_prefetch(&offsets[bucket], 1);
        ++size;
      }
      for (std::int64_t i = 0; i < size; ++i) visit(std::atomic_ref(offsets[batch[i].first]), batch[i].second);
    });
  };

  // Each offset starts at its bucket's end, and comes down to its beginning as the bucket fills.
  for_each_item([](std::atomic_ref<std::int64_t> size, Key) { ++size; });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  result.keys = Array<Key>::uninitialized(host, offsets.back());
  Key* keys = result.keys.data();
  for_each_item([&](std::atomic_ref<std::int64_t> offset, Key key) { keys[--offset] = key; });

  cpu::for_each_uneven(host, buckets, [&](std::int64_t bucket) { std::ranges::sort(result[bucket]); });
  return result;
}

/// Some rows of the matrix with an entry at each (row, column) from `position(0)` to `position(count - 1)`,
/// repeats dropped. Its values are left to the caller.
template <class Position>
HostMatrix with_entries_at(const Executor& host, RowRange range, std::int64_t count, const Position& position) {
  Buckets<std::int32_t> rows = sort_into_buckets<std::int32_t>(host, range.count(), count, [&](std::int64_t k) {
    const auto [row, column] = position(k);
    return std::pair(row - range.first, column);
  });
  HostMatrix A = HostMatrix::with_row_lengths(host, range, [&](std::int64_t i) {
    const std::span<std::int32_t> row = rows[i - range.first];
    return std::ranges::unique(row).begin() - row.begin();
  });
  A.for_each_row([&](std::int64_t i, HostMatrix::Row row) {
    std::ranges::copy(rows[i - range.first].first(row.columns.size()), row.columns.begin());
  });
  return A;
}

}  // namespace krylith::detail

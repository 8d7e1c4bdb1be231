#pragma once

#include <atomic>
#include <cstdint>

#include "semiring/indices.hpp"

// The loop bodies that transpose a pattern.

namespace krylith::detail::semiring {

/// Over entries.
struct CountColumns {
  IndexList columns;
  std::int64_t* counts;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const {
#ifdef __CUDA_ARCH__
    atomicAdd(reinterpret_cast<unsigned long long*>(counts + columns[k]), 1ULL);
#else
    std::atomic_ref(counts[columns[k]]).fetch_add(1, std::memory_order_relaxed);
#endif
  }
};

/// Over a list.
struct CopyIndices {
  const std::int64_t* from;
  IndexOutput to;

  constexpr void operator()(std::int64_t k) const { to.set(k, from[k]); }
};

/// Over the runs of a slab's entries.
struct ListEntries {
  static constexpr std::int64_t run_length = 8;
  Rows A;
  std::int64_t first_entry;
  std::int64_t size;
  std::int32_t* rows;
  std::int32_t* columns;

  constexpr void operator()(std::int64_t run) const {
    std::int64_t row = 0;
    for (std::int64_t i = run * run_length; i < std::min(size, (run + 1) * run_length); ++i) {
      const std::int64_t k = first_entry + i;
      if (A.offsets[row + 1] <= k) row = owner_of(k, A.offsets, row + 1, A.count);
      rows[i] = static_cast<std::int32_t>(row);
      columns[i] = static_cast<std::int32_t>(A.columns[k]);
    }
  }
};

/// Over a slab that is sorted by column. At the first of a column's entries, or after the last, it moves that column's
/// cursor by their place in the slab. In between, entry i belongs at the cursor plus i.
struct MoveCursors {
  const std::int32_t* columns;
  std::int64_t size;
  bool at_last;
  std::int64_t* cursors;

  constexpr void operator()(std::int64_t i) const {
    if (!at_last && (i == 0 || columns[i - 1] != columns[i])) cursors[columns[i]] -= i;
    if (at_last && (i + 1 == size || columns[i + 1] != columns[i])) cursors[columns[i]] += i + 1;
  }
};

/// Over the same.
struct PlaceRows {
  const std::int32_t* columns;
  const std::int32_t* order;
  const std::int32_t* rows;
  const std::int64_t* cursors;
  IndexOutput to;

  constexpr void operator()(std::int64_t i) const { to.set(cursors[columns[i]] + i, rows[order[i]]); }
};

}  // namespace krylith::detail::semiring

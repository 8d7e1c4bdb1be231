#pragma once

#include "formats/packed/match_slots.hpp"

// The loop bodies that find the entries for which a layout has no slot.

namespace krylith::detail::packed {

/// Over rows.
template <class Layout>
struct CountOdd {
  using Sums = Total;
  static constexpr bool walks_rows = true;
  SortedRows A;
  Layout layout;
  std::int32_t* counts;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    std::int32_t count = 0;
    match_slots(A, layout, i, [](std::int64_t, Mirror, std::int32_t) {}, [&](std::int32_t /*k*/) { ++count; });
    counts[i] = count;
    sums.value += count;
  }
};

/// Of rows.
struct HasAny {
  const std::int32_t* counts;

  constexpr bool operator()(std::int32_t i) const { return counts[i] > 0; }
};

/// Over the rows that have any.
template <class Layout>
struct ListOdd {
  SortedRows A;
  Layout layout;
  const std::int32_t* rows;
  const std::int32_t* offsets;
  std::int32_t* entries;

  KRYLITH_PORTABLE void operator()(std::int64_t r) const {
    std::int32_t* next = entries + offsets[r];
    match_slots(A, layout, rows[r], [](std::int64_t, Mirror, std::int32_t) {}, [&](std::int32_t k) { *next++ = k; });
  }
};

}  // namespace krylith::detail::packed

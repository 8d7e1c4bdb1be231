#pragma once

#include <bit>

#include "formats/clusters/clusters.hpp"
#include "formats/conversion/canonical.hpp"
#include "formats/packed/layouts.hpp"

// The remainder is the entries for which a layout has no slot.

namespace krylith::detail::packed {

/// Pairs row i with its slots. Calls in_slot(slot, mirror, k) for each slot, with k = -1 where there is no entry, and
/// no_slot(k) for each entry that has no slot.
template <class Layout, class InSlot, class NoSlot>
KRYLITH_PORTABLE void match_slots(const SortedRows& A, const Layout& layout, std::int64_t i, const InSlot& in_slot,
                                  const NoSlot& no_slot) {
  std::int32_t k = A.offsets[std::min(i, A.rows)];
  const std::int32_t end = A.offsets[std::min(i + 1, A.rows)];
  layout.for_each_slot(i, [&](std::int64_t j, std::int64_t slot, Mirror mirror) {
    while (k < end && A.columns[k] < j) no_slot(k++);
    in_slot(slot, mirror, k < end && A.columns[k] == j ? k++ : -1);
  });
  while (k < end) no_slot(k++);
}

/// In a layout's place: every entry has a slot, unless its row is a hub.
struct AllButHubs {};

template <class InSlot, class NoSlot>
KRYLITH_PORTABLE void match_slots(const SortedRows& A, const AllButHubs& /*layout*/, std::int64_t i,
                                  const InSlot& /*in_slot*/, const NoSlot& no_slot) {
  if (!clusters::is_hub(A.offsets, i)) return;
  for (std::int32_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) no_slot(k);
}

/// Over rows.
template <class Layout>
struct CountRemainder {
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

/// Over the rows that have any.
template <class Layout>
struct ListRemainder {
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

/// Which of 32 neighbouring rows have a remainder. It lets a GPU's thread find its row in their list without a search.
struct alignas(8) RemainderMarks {
  static constexpr int span = 32;

  std::uint32_t bits;
  std::int32_t before;  ///< how many earlier rows have any

  /// Row i's place in the list, or -1.
  KRYLITH_PORTABLE int place_of(std::int64_t i) const {
    const std::uint32_t own = 1U << (static_cast<std::uint32_t>(i) % span);
#ifdef __CUDA_ARCH__
    const int below = __popc(bits & (own - 1));
#else
    const int below = std::popcount(bits & (own - 1));
#endif
    return (bits & own) == 0 ? -1 : before + below;
  }
};

/// Over the marks, given that list.
struct MarkRemainderRows {
  const std::int32_t* rows;
  std::int32_t count;
  RemainderMarks* marks;

  constexpr void operator()(std::int64_t m) const {
    RemainderMarks own{0, lower_bound(rows, 0, count, m * RemainderMarks::span)};
    for (std::int32_t r = own.before; r < count && rows[r] / RemainderMarks::span == m; ++r) {
      own.bits |= 1U << (rows[r] % RemainderMarks::span);
    }
    marks[m] = own;
  }
};

}  // namespace krylith::detail::packed

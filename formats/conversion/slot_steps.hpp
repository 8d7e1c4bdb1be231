#pragma once

#include <atomic>
#include <cstdint>

#include "core/numbers/sums.hpp"
#include "core/portable.hpp"

// Loop bodies that go between compressed rows and the slots of any layout.

namespace krylith::detail {

/// Of entries: the slot that each goes to, in a layout that keeps a row's entries in their order.
template <class Layout>
struct SlotByRank {
  Layout layout;
  const std::int32_t* offsets;
  const std::int32_t* rows;
  const std::int32_t* positions;  ///< of the rows; null if they keep their order

  constexpr std::int32_t operator()(std::int32_t k) const {
    const std::int32_t i = rows[k];
    return layout.row(positions == nullptr ? i : positions[i]).slot(k - offsets[i]);
  }
};

/// The same in a layout that has a slot for each column.
template <class Layout>
struct SlotByColumn {
  Layout layout;
  const std::int32_t* rows;
  const std::int32_t* columns;

  constexpr std::int32_t operator()(std::int32_t k) const { return layout.slot_of(rows[k], columns[k]); }
};

/// Over positions.
template <class Layout>
struct MeasureRows {
  Layout layout;
  std::int32_t* lengths;
  std::int32_t* positions;

  constexpr void operator()(std::int64_t position) const {
    lengths[layout.target(position)] = layout.row(position).length;
    positions[layout.target(position)] = static_cast<std::int32_t>(position);
  }
};

/// Over the slots of rows, padding included.
template <class Layout>
struct ListSlots {
  Layout layout;
  const std::int32_t* offsets;
  const std::int32_t* positions;
  std::int32_t* columns;
  std::int32_t* slots;

  constexpr void operator()(std::int32_t i, std::int32_t k) const {
    const auto row = layout.row(positions[i]);
    columns[k] = row.column(k - offsets[i]);
    slots[k] = row.slot(k - offsets[i]);
  }
};

/// Of a list.
struct IsNotNegative {
  const std::int32_t* indices;

  constexpr bool operator()(std::int32_t k) const { return indices[k] >= 0; }
};

/// Of words: a bit for each of 32 elements, set unless it is negative.
struct PackBits {
  const std::int32_t* indices;
  std::int64_t size;

  constexpr std::int32_t operator()(std::int64_t word) const {
    std::uint32_t bits = 0;
    for (int bit = 0; bit < 32 && 32 * word + bit < size; ++bit)
      bits |= (indices[32 * word + bit] >= 0 ? 1U : 0U) << bit;
    return static_cast<std::int32_t>(bits);
  }
};

/// Over entries. Diagonals count from the bottom left corner.
struct FlagDiagonals {
  const std::int32_t* rows;
  const std::int32_t* columns;
  std::int64_t main_diagonal;
  std::int32_t* flags;

  /// Many threads raise the same flag. Looking first keeps its cache line shared.
  KRYLITH_PORTABLE void operator()(std::int64_t k) const {
#ifdef __CUDA_ARCH__
    std::int32_t& flag = flags[main_diagonal + columns[k] - rows[k]];
    if (flag == 0) flag = 1;
#else
    const std::atomic_ref flag(flags[main_diagonal + columns[k] - rows[k]]);
    if (flag.load(std::memory_order_relaxed) == 0) flag.store(1, std::memory_order_relaxed);
#endif
  }
};

}  // namespace krylith::detail

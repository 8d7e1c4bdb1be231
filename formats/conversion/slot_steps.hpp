#pragma once

#include <algorithm>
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

// These shape SELL-P and HYB from the lengths of the rows.

/// Of rows: how many entries each has beyond `limit`, or with a `sign` of -1, how many it lacks.
struct LengthBeyond {
  const std::int32_t* offsets;
  std::int32_t limit;
  std::int32_t sign = 1;

  constexpr std::int32_t operator()(std::int32_t i) const {
    return std::max(0, sign * (offsets[i + 1] - offsets[i] - limit));
  }
};

/// Of a list of rows.
struct WindowOf {
  const std::int32_t* rows;
  std::int64_t window;

  constexpr std::int32_t operator()(std::int32_t k) const { return static_cast<std::int32_t>(rows[k] / window); }
};

/// Over positions.
struct Invert {
  const std::int32_t* order;
  std::int32_t* positions;

  constexpr void operator()(std::int64_t position) const {
    positions[order[position]] = static_cast<std::int32_t>(position);
  }
};

/// Over slices. The sizes mean something only if their total fits 32 bits.
struct MeasureSlices {
  using Sums = Total;
  const std::int32_t* offsets;
  const std::int32_t* order;  ///< may be null
  std::int64_t rows;
  std::int64_t height;
  std::int64_t lanes;
  std::int32_t* sizes;

  constexpr void operator()(std::int64_t slice, Sums& sums) const {
    std::int64_t longest = 0;
    for (std::int64_t p = slice * height, end = std::min(rows, p + height); p < end; ++p) {
      const std::int64_t i = order == nullptr ? p : order[p];
      longest = std::max<std::int64_t>(longest, offsets[i + 1] - offsets[i]);
    }
    const std::int64_t size = ceil_div(longest, lanes) * lanes * height;
    sizes[slice] = static_cast<std::int32_t>(size);
    sums.value += size;
  }
};

}  // namespace krylith::detail

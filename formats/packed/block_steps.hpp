#pragma once

#include "formats/conversion/canonical.hpp"
#include "formats/packed/layouts.hpp"

// The loop bodies that shape sliced blocks. They run over block rows, those that pad the last window included.

namespace krylith::detail::packed {

/// The blocks of each block row, but for one that would stick out of the matrix.
struct WholeBlocks {
  SortedRows blocks;
  BlockLayout layout;

  struct Range {
    std::int32_t first;
    std::int32_t end;
  };

  constexpr Range range(std::int64_t i) const {
    return i < blocks.rows ? Range{blocks.offsets[i], blocks.lower_bound(i, layout.cols / layout.b)} : Range{0, 0};
  }

  /// Their number.
  constexpr std::int32_t operator()(std::int64_t i) const {
    const Range whole = range(i);
    return whole.end - whole.first;
  }
};

/// Ranks each block row in its window, longest first, and sizes the slices. Those sizes mean something only if their
/// total fits 32 bits.
struct RankBlockRows {
  using Sums = Total;
  const std::int32_t* lengths;
  std::uint8_t* ranks;
  std::int32_t* slice_sizes;

  /// A slice is as wide as its twelfth longest row. Any wider, and the padding would cost more than the few entries
  /// that it takes in do in the remainder.
  static constexpr int deciding_lane = 11;

  constexpr void operator()(std::int64_t i, Sums& sums) const {
    const auto own = static_cast<int>(i % window_height);
    const std::int32_t* window = lengths + (i - own);
    int rank = 0;
    for (int other = 0; other < window_height; ++other) {
      rank += other < own ? window[other] >= window[own] : window[other] > window[own];
    }
    ranks[i] = static_cast<std::uint8_t>(rank);
    if (rank % slice_height != deciding_lane) return;
    const std::int64_t size = std::int64_t{window[own]} * slice_height;
    slice_sizes[(i - own + rank) / slice_height] = static_cast<std::int32_t>(size);
    sums.value += size;
  }
};

struct WriteColumns {
  WholeBlocks whole;
  std::int32_t* columns;

  constexpr void operator()(std::int64_t i) const {
    const BlockLayout& layout = whole.layout;
    const std::int64_t p = layout.position(i);
    const std::int64_t end = layout.slice_offsets[p / slice_height + 1];
    auto range = whole.range(i);
    std::int32_t column = 0;
    for (std::int64_t k = layout.slice_offsets[p / slice_height] + p % slice_height; k < end; k += slice_height) {
      if (range.first < range.end) column = whole.blocks.columns[range.first++];
      columns[k] = column;
    }
  }
};

}  // namespace krylith::detail::packed

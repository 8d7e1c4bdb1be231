#pragma once

#include "formats/conversion/canonical.hpp"
#include "formats/packed/layouts.hpp"

// The loop bodies that shape tiles. They run over block rows, those that pad the last tile included.

namespace krylith::detail::packed {

/// The blocks that each block row's tile reaches.
template <class Column>
struct Reached {
  SortedRows blocks;
  TileLayout<Column> layout;

  struct Range {
    std::int32_t first;
    std::int32_t end;
  };

  constexpr Range range(std::int64_t i) const {
    if (i >= blocks.rows) return {0, 0};
    const std::int64_t left = layout.first_column(i / tile_height);
    const std::int32_t first = lower_bound(blocks.columns, blocks.offsets[i], blocks.offsets[i + 1], left);
    return {first, lower_bound(blocks.columns, first, blocks.offsets[i + 1], left + layout.reach())};
  }

  /// Their number.
  constexpr std::int32_t operator()(std::int64_t i) const {
    const Range reached = range(i);
    return reached.end - reached.first;
  }
};

/// Ranks each block row in its tile, longest first, and sizes the slices. Those sizes mean something only if their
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
    const auto own = static_cast<int>(i % tile_height);
    const std::int32_t* tile = lengths + (i - own);
    int rank = 0;
    for (int other = 0; other < tile_height; ++other) {
      rank += other < own ? tile[other] >= tile[own] : tile[other] > tile[own];
    }
    ranks[i] = static_cast<std::uint8_t>(rank);
    if (rank % slice_height != deciding_lane) return;
    const std::int64_t size = std::int64_t{tile[own]} * slice_height;
    slice_sizes[(i - own + rank) / slice_height] = static_cast<std::int32_t>(size);
    sums.value += size;
  }
};

template <class Column>
struct WriteColumns {
  Reached<Column> reached;
  Column* columns;

  constexpr void operator()(std::int64_t i) const {
    const TileLayout<Column>& layout = reached.layout;
    const std::int64_t left = layout.first_column(i / tile_height);
    const std::int64_t p = layout.position(i);
    const std::int64_t end = layout.slice_offsets[p / slice_height + 1];
    auto range = reached.range(i);
    Column column = 0;
    for (std::int64_t k = layout.slice_offsets[p / slice_height] + p % slice_height; k < end; k += slice_height) {
      if (range.first < range.end) column = static_cast<Column>(reached.blocks.columns[range.first++] - left);
      columns[k] = column;
    }
  }
};

}  // namespace krylith::detail::packed

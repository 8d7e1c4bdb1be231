#pragma once

#include <array>
#include <cstdint>

// The two layouts of a product, as kernels see them. Both cut long rows up, so that the work is even. One part of such
// a row goes to y and each other to a partial sum, which is added to y afterwards.

namespace krylith::detail::semiring {

/// Checked indices of either width. Reading one costs far less than the random read of x that follows, so a branch
/// here spares the user's build a kernel for each pair of index types.
struct IndexList {
  const std::uint32_t* narrow = nullptr;
  const std::int64_t* wide = nullptr;

  constexpr std::int64_t operator[](std::int64_t k) const { return wide != nullptr ? wide[k] : narrow[k]; }
};

/// A view: the caller's arrays, and their merge path in pieces of equal length. Piece p writes the rows that end in it,
/// and leaves the beginning of the next in partial sum p.
struct Pieces {
  IndexList offsets;
  IndexList columns;
  std::int64_t count;
  std::int64_t length;
  std::int64_t items;
  const std::int32_t* first_rows;

  /// The piece after the last begins at the end of the matrix.
  constexpr std::int64_t first_entry(std::int64_t piece) const {
    return (piece < count ? piece * length : items) - first_rows[piece];
  }
};

/// Four steps of a list, which one instruction loads.
struct alignas(16) Quad {
  static constexpr int size = 4;
  std::array<std::uint32_t, size> entries;
};

/// Packed storage. A list holds the entries of a few rows, each row in one of its slots, ordered by column. The lists
/// of a wave are equally long and are worked through side by side. So the wave sweeps over x once, from end to end, and
/// at any moment reads a window of it that fits the cache, while its sums stay on the chip.
struct Lists {
  /// So many neighbouring lists, a slice, have their quads interleaved.
  static constexpr int slice = 32;

  /// An entry is a slot above a column, or this.
  static constexpr std::uint32_t padding = UINT32_MAX;
  static constexpr Quad empty_quad() { return {{padding, padding, padding, padding}}; }

  /// A slot's target is a row, the complement of the number of a partial sum, or this.
  static constexpr std::int32_t no_target = INT32_MIN;

  std::int64_t waves;
  int per_wave;
  int slots;
  int column_bits;
  const std::int64_t* slice_starts = nullptr;
  const Quad* quads = nullptr;
  const std::int32_t* targets = nullptr;

  /// A list has the quads first, first + slice and so on, below `end`.
  struct Range {
    std::int64_t first;
    std::int64_t end;
  };

  constexpr std::int64_t slices() const { return waves * per_wave / slice; }

  /// Lists are numbered through all the waves.
  constexpr Range range(std::int64_t list) const {
    return {slice_starts[list / slice] + list % slice, slice_starts[list / slice + 1]};
  }

  /// Among the targets, where those of neighbouring lists lie side by side.
  constexpr std::int64_t place(std::int64_t list, int slot) const {
    const std::int64_t in_wave = list % per_wave;
    return (list - in_wave) * slots + std::int64_t{slot} * per_wave + in_wave;
  }

  constexpr int slot_of(std::uint32_t entry) const { return static_cast<int>(entry >> column_bits); }
  constexpr std::uint32_t column_of(std::uint32_t entry) const { return entry & ((1U << column_bits) - 1); }
};

}  // namespace krylith::detail::semiring

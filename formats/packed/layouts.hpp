#pragma once

#include <cstdint>
#include <variant>

#include "core/numbers/number.hpp"
#include "krylith/mirror.hpp"

// Where the packed encodings keep each row. An entry that has a slot is "regular"; the others are the
// "remainder". Each layout offers:
//
//   std::int64_t rows;
//   std::int64_t stored_rows() const;              // with those that only pad
//   std::int64_t slots() const;                    // for values
//   std::int64_t window() const;                   // a number of rows that the CPU multiplies together
//   std::int64_t work_before(std::int64_t i) const;  // the multiplications in the windows before row i's
//   void for_each_slot(i, visit) const;            // visit(column, slot, mirror), by rising column, then any padding

namespace krylith::detail::packed {

/// A slot may be read on behalf of its mirror image across the main diagonal. With `none`, it is the entry's own.
template <class T>
constexpr T as_seen(Mirror mirror, T value) {
  return mirror == Mirror::hermitian ? conj(value) : value;
}

/// Whole diagonals, which need no column indices. With a mirror, those below the main one aren't stored.
struct DiagonalLayout {
  std::int64_t rows;
  std::int64_t cols;
  int count;
  const std::int32_t* offsets;  ///< rising; with a mirror, each one's negative is among them
  Mirror mirror;

  constexpr int mirrored() const { return mirror == Mirror::none ? 0 : count / 2; }
  constexpr Mirror mirror_on(int d) const { return d < mirrored() ? mirror : Mirror::none; }

  /// An uneven number of aligned lines, so that the same row of many diagonals doesn't fall into one set of a cache.
  constexpr std::int64_t pitch() const { return (ceil_div<std::int64_t>(rows, 32) | 1) * 32; }

  /// Row i has its value on diagonal d at origin(d) + i.
  constexpr std::int64_t origin(int d) const {
    return d < mirrored() ? (count - 1 - d - mirrored()) * pitch() + offsets[d] : (d - mirrored()) * pitch();
  }

  constexpr std::int64_t stored_rows() const { return rows; }
  constexpr std::int64_t slots() const { return (count - mirrored()) * pitch(); }
  constexpr std::int64_t window() const { return 256; }
  constexpr std::int64_t work_before(std::int64_t i) const { return i * count; }

  template <class Visit>
  KRYLITH_PORTABLE void for_each_slot(std::int64_t i, const Visit& visit) const {
    int d = 0;
    for (std::int64_t image = slots() - pitch(); d < mirrored(); ++d, image -= pitch()) {
      if (const std::int64_t j = i + offsets[d]; j >= 0) visit(j, image + j, mirror);
    }
    for (std::int64_t slot = i; d < count; ++d, slot += pitch()) {
      if (const std::int64_t j = i + offsets[d]; j >= 0 && j < cols) visit(j, slot, Mirror::none);
    }
  }
};

inline constexpr int window_height = 256;
inline constexpr int slice_height = 32;

/// Blocks of b x b, in windows of 256 block rows. Each window is sorted by length and cut into slices of 32, whose
/// blocks are interleaved. A block row that is shorter than its slice repeats its last column, with zeros.
struct BlockLayout {
  std::int64_t rows;
  std::int64_t cols;
  int b;
  const std::uint8_t* ranks = nullptr;          ///< of each block row within its window
  const std::int32_t* slice_offsets = nullptr;  ///< into `columns`
  const std::int32_t* columns = nullptr;        ///< of each block
  std::int64_t blocks = 0;

  /// Where a block row lies among the sorted ones.
  constexpr std::int64_t position(std::int64_t block_row) const {
    return block_row - block_row % window_height + ranks[block_row];
  }

  /// Entry (r, c) of the block at `index` in `columns`.
  constexpr std::int64_t slot(std::int64_t index, int r, int c) const {
    const std::int64_t lane = index % slice_height;
    return (index - lane) * b * b + (std::int64_t{c} * b + r) * slice_height + lane;
  }

  constexpr std::int64_t stored_rows() const { return ceil_div(rows, window()) * window(); }
  constexpr std::int64_t slots() const { return blocks * b * b; }
  constexpr std::int64_t window() const { return std::int64_t{window_height} * b; }
  constexpr std::int64_t work_before(std::int64_t i) const {
    return std::int64_t{slice_offsets[i / window() * (window_height / slice_height)]} * b * b;
  }

  template <class Visit>
  KRYLITH_PORTABLE void for_each_slot(std::int64_t i, const Visit& visit) const {
    // Unsigned, as the rows that only pad may lie past 2^31.
    const std::int64_t block_row = static_cast<std::uint32_t>(i) / static_cast<std::uint32_t>(b);
    const std::int64_t p = position(block_row);
    const std::int64_t end = slice_offsets[p / slice_height + 1];
    for (std::int64_t k = slice_offsets[p / slice_height] + p % slice_height; k < end; k += slice_height) {
      for (int c = 0; c < b; ++c) {
        visit(std::int64_t{columns[k]} * b + c, slot(k, static_cast<int>(i - block_row * b), c), Mirror::none);
      }
    }
  }
};

using AnyLayout = std::variant<DiagonalLayout, BlockLayout>;

inline std::int64_t slots_of(const AnyLayout& layout) {
  return std::visit([](const auto& typed) { return typed.slots(); }, layout);
}

inline Mirror mirror_of(const AnyLayout& layout) {
  const auto* diagonals = std::get_if<DiagonalLayout>(&layout);
  return diagonals == nullptr ? Mirror::none : diagonals->mirror;
}

}  // namespace krylith::detail::packed

#pragma once

#include "core/instantiate.hpp"
#include "core/loops/indices.hpp"
#include "core/numbers/divisor.hpp"
#include "formats/layouts/csr.hpp"

// The layouts of the formats that pad their rows.

namespace krylith::detail {

/// SELL-P. ELL is the case of a single slice.
struct SlicedLayout {
  struct Row {
    const std::int32_t* columns;
    std::int32_t first;
    std::int32_t step;
    std::int32_t length;

    constexpr std::int32_t slot(std::int32_t j) const { return first + j * step; }
    constexpr std::int32_t column(std::int32_t j) const { return columns[slot(j)]; }
  };

  std::int64_t rows;
  Divisor height;
  const std::int32_t* offsets;
  const std::int32_t* columns;
  const std::int32_t* order;  ///< may be null

  constexpr Row row(std::int64_t position) const {
    const auto p = static_cast<std::int32_t>(position);
    const std::int32_t slice = height.quotient(p);
    return {columns, offsets[slice] + height.remainder(p), height.value(),
            height.quotient(offsets[slice + 1] - offsets[slice])};
  }
  constexpr std::int64_t target(std::int64_t position) const { return order != nullptr ? order[position] : position; }
};

/// A row is its head in the ELL part, then its tail in the COO part. Columns, like values, are one array for both.
struct HybLayout : InOrder {
  struct Row {
    SlicedLayout::Row head;
    std::int32_t first_of_tail;
    std::int32_t length;

    constexpr std::int32_t slot(std::int32_t j) const {
      return j < head.length ? head.slot(j) : first_of_tail + (j - head.length);
    }
    constexpr std::int32_t column(std::int32_t j) const { return head.columns[slot(j)]; }
  };

  std::int64_t rows;
  SlicedLayout heads;
  std::int32_t head_slots;
  const std::int32_t* tail_offsets;

  constexpr Row row(std::int64_t i) const {
    const SlicedLayout::Row head = heads.row(i);
    return {head, head_slots + tail_offsets[i], head.length + (tail_offsets[i + 1] - tail_offsets[i])};
  }
};

struct DiaLayout : InOrder {
  struct Row {
    const std::int32_t* offsets;
    std::int32_t index;
    std::int32_t rows;
    std::int32_t cols;
    std::int32_t length;

    constexpr std::int32_t slot(std::int32_t d) const { return d * rows + index; }
    constexpr std::int32_t column(std::int32_t d) const { return offsets[d] < cols - index ? index + offsets[d] : -1; }
  };

  std::int64_t rows;
  std::int32_t cols;
  std::int32_t diagonals;
  const std::int32_t* offsets;

  constexpr Row row(std::int64_t i) const {
    return {offsets, static_cast<std::int32_t>(i), static_cast<std::int32_t>(rows), cols, diagonals};
  }

  /// Of an entry that the matrix has.
  constexpr std::int32_t slot_of(std::int32_t i, std::int32_t j) const {
    return row(i).slot(lower_bound(offsets, 0, diagonals, j - i));
  }
};

struct BsrLayout : InOrder {
  /// It runs through the blocks of a block row, b entries to each.
  struct Row {
    const std::int32_t* block_columns;
    Divisor b;
    std::int32_t cols;
    std::int32_t first;
    std::int32_t column_step;
    std::int32_t length;

    constexpr std::int32_t slot(std::int32_t j) const {
      return first + b.quotient(j) * b.value() * b.value() + b.remainder(j) * column_step;
    }
    constexpr std::int32_t column(std::int32_t j) const {
      const std::int32_t start = block_columns[b.quotient(j)] * b.value();
      return b.remainder(j) < cols - start ? start + b.remainder(j) : -1;
    }
  };

  std::int64_t rows;
  std::int32_t cols;
  Divisor b;
  std::int32_t row_step;  ///< within a block
  std::int32_t column_step;
  const std::int32_t* offsets;
  const std::int32_t* block_columns;

  constexpr Row row(std::int64_t position) const {
    const auto i = static_cast<std::int32_t>(position);
    const std::int32_t first = offsets[b.quotient(i)];
    return {block_columns + first,
            b,
            cols,
            first * b.value() * b.value() + b.remainder(i) * row_step,
            column_step,
            (offsets[b.quotient(i) + 1] - first) * b.value()};
  }

  /// Of an entry that the matrix has, if its block columns are sorted.
  constexpr std::int32_t slot_of(std::int32_t i, std::int32_t j) const {
    const Row entries = row(i);
    const std::int32_t block = lower_bound(entries.block_columns, 0, b.quotient(entries.length), b.quotient(j));
    return entries.slot(block * b.value() + b.remainder(j));
  }
};

}  // namespace krylith::detail

// Each expands MACRO(T, ...) once for every layout, or for every view of a matrix of the public scalar T.

#define KRYLITH_FOR_LAYOUTS_WITH(MACRO, T) \
  MACRO(T, SlicedLayout) MACRO(T, DiaLayout) MACRO(T, BsrLayout) MACRO(T, HybLayout)

// HYB is left out: it multiplies through its two parts.
#define KRYLITH_FOR_VIEWS_WITH(MACRO, T)        \
  MACRO(T, CsrView<Native<T>, std::int32_t>)    \
  MACRO(T, CsrView<Native<T>, std::int64_t>)    \
  MACRO(T, MatrixView<Native<T>, SlicedLayout>) \
  MACRO(T, MatrixView<Native<T>, DiaLayout>) MACRO(T, MatrixView<Native<T>, BsrLayout>)

#define KRYLITH_FOR_SCALARS_AND_VIEWS(MACRO) \
  KRYLITH_FOR_VIEWS_WITH(MACRO, float)       \
  KRYLITH_FOR_VIEWS_WITH(MACRO, double)      \
  KRYLITH_FOR_VIEWS_WITH(MACRO, std::complex<float>) KRYLITH_FOR_VIEWS_WITH(MACRO, std::complex<double>)

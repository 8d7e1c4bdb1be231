#pragma once

#include "core/loops/indices.hpp"
#include "core/numbers/divisor.hpp"
#include "formats/layouts/layout.hpp"

namespace krylith::detail {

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

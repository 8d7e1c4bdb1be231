#pragma once

#include "formats/layouts/sliced.hpp"

namespace krylith::detail {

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

}  // namespace krylith::detail

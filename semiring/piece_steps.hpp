#pragma once

#include <cstdint>

#include "krylith/detail/merge_search.hpp"
#include "semiring/indices.hpp"

namespace krylith::detail::semiring {

/// Over pieces, and one more.
struct FindPieceRows {
  struct RowEnds {
    IndexList offsets;
    constexpr std::int64_t operator[](std::int64_t row) const { return offsets[row + 1]; }
  };

  Rows A;
  std::int64_t length;
  std::int32_t* first_rows;

  constexpr void operator()(std::int64_t piece) const {
    first_rows[piece] = static_cast<std::int32_t>(rows_ended_within(piece * length, RowEnds{A.offsets}, A.count));
  }
};

}  // namespace krylith::detail::semiring

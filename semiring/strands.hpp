#pragma once

#include <cstdint>

#include "semiring/indices.hpp"

// A slot of packed storage holds a strand: a row, or of a long row every n-th entry. A stretch of a sorted row would
// cover only some of the columns, and so couldn't keep step with the sweep.

namespace krylith::detail::semiring {

/// Over rows.
struct CountStrands {
  Rows A;
  std::int64_t longest;
  std::int32_t* counts;

  constexpr void operator()(std::int64_t row) const {
    counts[row] = static_cast<std::int32_t>(std::max<std::int64_t>(ceil_div(A.length(row), longest), 1));
  }
};

/// Over strands. All but the first of a row have a partial sum.
struct FindStrandRows {
  const std::int32_t* first_strands;
  std::int64_t row_count;
  std::int32_t* rows;
  std::int32_t* partial_rows;

  constexpr void operator()(std::int64_t strand) const {
    const auto row = static_cast<std::int32_t>(owner_of(strand, first_strands, 0, row_count));
    rows[strand] = row;
    if (strand > first_strands[row]) partial_rows[strand - row - 1] = row;
  }
};

/// The entries first, first + stride and so on.
struct Strand {
  std::int64_t first = 0;
  std::int64_t stride = 1;
  std::int64_t length = 0;
  std::int32_t target = Lists::no_target;
};

struct Strands {
  Rows A;
  std::int64_t count;
  const std::int32_t* first_strands;
  const std::int32_t* rows;

  constexpr Strand operator[](std::int64_t strand) const {
    const std::int32_t row = rows[strand];
    const std::int64_t number = strand - first_strands[row];
    const std::int64_t stride = first_strands[row + 1] - first_strands[row];
    return {.first = A.offsets[row] + number,
            .stride = stride,
            .length = ceil_div(A.length(row) - number, stride),
            .target = number == 0 ? row : ~static_cast<std::int32_t>(strand - row - 1)};
  }
};

}  // namespace krylith::detail::semiring

#pragma once

#include <cstddef>
#include <cstdint>

#include "krylith/detail/merge_search.hpp"
#include "semiring/indices.hpp"

// The loop bodies that build the two layouts. A cell is one slot of one list, and cells are numbered list by list.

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

// A slot of packed storage holds a subrow: a row, or of a long row every n-th entry. A stretch of a sorted row would
// cover only some of the columns, and so couldn't keep step with the sweep.

/// Over rows.
struct CountSubrows {
  Rows A;
  std::int64_t longest;
  std::int32_t* counts;

  constexpr void operator()(std::int64_t row) const {
    counts[row] = static_cast<std::int32_t>(std::max<std::int64_t>(ceil_div(A.length(row), longest), 1));
  }
};

/// Over subrows. All but the first of a row have a partial sum.
struct FindSubrowRows {
  const std::int32_t* first_subrows;
  std::int64_t row_count;
  std::int32_t* rows;
  std::int32_t* partial_rows;

  constexpr void operator()(std::int64_t subrow) const {
    const auto row = static_cast<std::int32_t>(owner_of(subrow, first_subrows, 0, row_count));
    rows[subrow] = row;
    if (subrow > first_subrows[row]) partial_rows[subrow - row - 1] = row;
  }
};

/// The entries first, first + stride and so on.
struct Subrow {
  std::int64_t first = 0;
  std::int64_t stride = 1;
  std::int64_t length = 0;
  std::int32_t target = Lists::no_target;
};

struct Subrows {
  Rows A;
  std::int64_t count;
  const std::int32_t* first_subrows;
  const std::int32_t* rows;

  constexpr Subrow operator[](std::int64_t subrow) const {
    const std::int32_t row = rows[subrow];
    const std::int64_t number = subrow - first_subrows[row];
    const std::int64_t stride = first_subrows[row + 1] - first_subrows[row];
    return {.first = A.offsets[row] + number,
            .stride = stride,
            .length = ceil_div(A.length(row) - number, stride),
            .target = number == 0 ? row : ~static_cast<std::int32_t>(subrow - row - 1)};
  }
};

/// Over subrows. A wave takes neighbours, so that its part of y is in one piece, and orders them by falling length.
struct RankSubrows {
  Subrows subrows;
  std::int64_t in_wave;
  std::int64_t longest;
  std::int64_t* keys;

  constexpr void operator()(std::int64_t subrow) const {
    keys[subrow] = subrow / in_wave * (longest + 1) + longest - subrows[subrow].length;
  }
};

/// The ranked subrows of a wave, dealt to its lists forth and back. That leaves the lists of nearly one length.
struct Assignment {
  Subrows subrows;
  const std::int64_t* ranked;
  Lists shape;

  constexpr Subrow at(std::int64_t list, int slot) const {
    const std::int64_t rank =
        shape.place(list, slot) + (slot % 2 == 0 ? 0 : shape.per_wave - 1 - 2 * (list % shape.per_wave));
    return rank < subrows.count ? subrows[ranked[rank]] : Subrow{};
  }
};

/// Over cells.
struct AssignCells {
  Assignment assignment;
  std::int64_t* lengths;
  std::int32_t* targets;

  constexpr void operator()(std::int64_t cell) const {
    const std::int64_t list = cell / assignment.shape.slots;
    const auto slot = static_cast<int>(cell % assignment.shape.slots);
    const Subrow subrow = assignment.at(list, slot);
    lengths[cell] = subrow.length;
    targets[assignment.shape.place(list, slot)] = subrow.target;
  }
};

/// Where each cell's entries would start, if they were stored in the order of the cells.
struct CellStarts {
  const std::int64_t* starts;
  int slots;

  constexpr std::int64_t of_list(std::int64_t list) const { return starts[list * slots]; }
  constexpr std::int64_t length_of(std::int64_t list) const { return of_list(list + 1) - of_list(list); }
};

/// Over slices.
struct CountQuads {
  CellStarts cells;
  std::int64_t* counts;

  constexpr void operator()(std::int64_t slice) const {
    std::int64_t steps = 0;
    for (int i = 0; i < Lists::slice; ++i) steps = std::max(steps, cells.length_of(slice * Lists::slice + i));
    counts[slice] = ceil_div<std::int64_t>(steps, Quad::size) * Lists::slice;
  }
};

/// The entries of some whole slices, in the order of their cells.
struct Slab {
  /// A list needs to be in order only as far as a cache can tell, so it is sorted by this many bits of the column.
  static constexpr int band_bits = 10;

  CellStarts cells;
  std::int64_t first_list;
  std::uint32_t* entries;
  std::int64_t* sources;  ///< where the entries are in the matrix, or null

  constexpr std::int64_t start_of(std::int64_t cell) const { return cells.starts[cell] - cells.of_list(first_list); }
};

/// Over a slab's cells.
struct FillSlab {
  Assignment assignment;
  Slab slab;
  std::int32_t* keys;

  constexpr void operator()(std::int64_t cell) const {
    const int column_bits = assignment.shape.column_bits;
    const auto list = static_cast<std::int32_t>(cell / assignment.shape.slots);
    const auto slot = static_cast<int>(cell % assignment.shape.slots);
    const Subrow subrow = assignment.at(slab.first_list + list, slot);
    const std::int64_t start = slab.start_of(slab.first_list * assignment.shape.slots + cell);
    for (std::int64_t i = 0; i < subrow.length; ++i) {
      const std::int64_t source = subrow.first + i * subrow.stride;
      const std::int64_t column = assignment.subrows.A.columns[source];
      slab.entries[start + i] = static_cast<std::uint32_t>(std::int64_t{slot} << column_bits | column);
      keys[start + i] = list << Slab::band_bits | static_cast<std::int32_t>(column << Slab::band_bits >> column_bits);
      if (slab.sources != nullptr) slab.sources[start + i] = source;
    }
  }
};

/// Where entries and their values go.
struct Destination {
  const std::int64_t* slice_starts;
  Quad* quads;
  std::byte* values;
  const std::byte* source_values;
  int value_bytes;
};

/// Over a slab's entries, once they are sorted. A list's padding is spread over it, which keeps it in step.
struct PlaceEntries {
  Slab slab;
  const std::int32_t* keys;
  const std::int32_t* order;
  Destination to;

  constexpr void operator()(std::int64_t i) const {
    const std::int64_t list = slab.first_list + (keys[i] >> Slab::band_bits);
    const std::int64_t* start = to.slice_starts + list / Lists::slice;
    const std::int64_t steps = (start[1] - start[0]) / Lists::slice * Quad::size;
    const std::int64_t step = (i - slab.start_of(list * slab.cells.slots)) * steps / slab.cells.length_of(list);
    const std::int64_t quad = start[0] + step / Quad::size * Lists::slice + list % Lists::slice;
    to.quads[quad].entries[step % Quad::size] = slab.entries[order[i]];
    if (to.value_bytes == 0) return;

    std::byte* value = to.values + (quad * Quad::size + step % Quad::size) * to.value_bytes;
    const std::byte* source = to.source_values + slab.sources[order[i]] * to.value_bytes;
    for (int b = 0; b < to.value_bytes; ++b) value[b] = source[b];
  }
};

}  // namespace krylith::detail::semiring

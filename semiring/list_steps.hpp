#pragma once

#include <cstddef>
#include <cstdint>

#include "semiring/strands.hpp"

// The loop bodies of lists.cpp. A seat is a list and a slot of it.

namespace krylith::detail::semiring {

/// Over strands. A wave takes neighbours, so that its part of y is in one piece, and orders them by falling length.
struct RankStrands {
  Strands strands;
  std::int64_t in_wave;
  std::int64_t longest;
  std::int64_t* keys;

  constexpr void operator()(std::int64_t strand) const {
    keys[strand] = strand / in_wave * (longest + 1) + longest - strands[strand].length;
  }
};

/// The ranked strands of a wave, dealt to its lists forth and back. That leaves the lists of nearly one length.
struct Deal {
  Strands strands;
  const std::int64_t* ranked;
  Lists shape;

  constexpr Strand at(std::int64_t list, int slot) const {
    const std::int64_t rank =
        shape.place(list, slot) + (slot % 2 == 0 ? 0 : shape.per_wave - 1 - 2 * (list % shape.per_wave));
    return rank < strands.count ? strands[ranked[rank]] : Strand{};
  }
};

/// Over seats.
struct SeatStrands {
  Deal deal;
  std::int64_t* lengths;
  std::int32_t* targets;

  constexpr void operator()(std::int64_t seat) const {
    const std::int64_t list = seat / deal.shape.slots;
    const auto slot = static_cast<int>(seat % deal.shape.slots);
    const Strand strand = deal.at(list, slot);
    lengths[seat] = strand.length;
    targets[deal.shape.place(list, slot)] = strand.target;
  }
};

/// Where each seat's entries would start, if they were stored in the order of the seats.
struct SeatStarts {
  const std::int64_t* starts;
  int slots;

  constexpr std::int64_t of_list(std::int64_t list) const { return starts[list * slots]; }
  constexpr std::int64_t length_of(std::int64_t list) const { return of_list(list + 1) - of_list(list); }
};

/// Over slices.
struct CountQuads {
  SeatStarts seats;
  std::int64_t* counts;

  constexpr void operator()(std::int64_t slice) const {
    std::int64_t steps = 0;
    for (int i = 0; i < Lists::slice; ++i) steps = std::max(steps, seats.length_of(slice * Lists::slice + i));
    counts[slice] = ceil_div<std::int64_t>(steps, Quad::size) * Lists::slice;
  }
};

/// The entries of some whole slices, in the order of their seats.
struct Slab {
  /// A list needs to be in order only as far as a cache can tell, so it is sorted by this many bits of the column.
  static constexpr int band_bits = 10;

  SeatStarts seats;
  std::int64_t first_list;
  std::uint32_t* entries;
  std::int64_t* sources;  ///< where the entries are in the matrix, or null

  constexpr std::int64_t start_of(std::int64_t seat) const { return seats.starts[seat] - seats.of_list(first_list); }
};

/// Over a slab's seats.
struct FillSlab {
  Deal deal;
  Slab slab;
  std::int32_t* keys;

  constexpr void operator()(std::int64_t seat) const {
    const int column_bits = deal.shape.column_bits;
    const auto list = static_cast<std::int32_t>(seat / deal.shape.slots);
    const auto slot = static_cast<int>(seat % deal.shape.slots);
    const Strand strand = deal.at(slab.first_list + list, slot);
    const std::int64_t start = slab.start_of(slab.first_list * deal.shape.slots + seat);
    for (std::int64_t i = 0; i < strand.length; ++i) {
      const std::int64_t source = strand.first + i * strand.stride;
      const std::int64_t column = deal.strands.A.columns[source];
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
    const std::int64_t step = (i - slab.start_of(list * slab.seats.slots)) * steps / slab.seats.length_of(list);
    const std::int64_t quad = start[0] + step / Quad::size * Lists::slice + list % Lists::slice;
    to.quads[quad].entries[step % Quad::size] = slab.entries[order[i]];
    if (to.value_bytes == 0) return;

    std::byte* value = to.values + (quad * Quad::size + step % Quad::size) * to.value_bytes;
    const std::byte* source = to.source_values + slab.sources[order[i]] * to.value_bytes;
    for (int b = 0; b < to.value_bytes; ++b) value[b] = source[b];
  }
};

}  // namespace krylith::detail::semiring

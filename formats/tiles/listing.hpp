#pragma once

#include "formats/tiles/pairs.hpp"

// From the pairs to the slots.

namespace krylith::detail::tiles {

/// The CPU gets slices. A GPU gets streams, and so does the reference executor, which tests their logic.
Layout lay_out(Tiling tiling, const Indices& partners, Mirror mirror);

/// A slot in a tile's list.
struct alignas(8) Item {
  std::int32_t entry;
  Code::Stored code;
  std::uint16_t wait;  ///< the steps for which its stream stands still before it
};

constexpr Item padding() { return {-1, 0, 0}; }

/// The items after a row's start.
struct RowShape {
  std::uint16_t pairs;
  std::uint16_t others;
};

/// Over positions.
struct MeasureShapes {
  TilingView tiling;
  const std::int32_t* partners;
  RowShape* shapes;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t p) const {
    const std::int32_t i = tiling.order[p];
    std::int32_t pairs = 0;
    std::int32_t others = 0;
    for (std::int32_t k = tiling.A.offsets[i] + team.lane, end = tiling.end(i); k < end; k += team.size) {
      pairs += partners[k] >= 0 ? 1 : 0;
      others += partners[k] == unpaired && tiling.A.columns[k] != i ? 1 : 0;
    }
    const RowShape shape{static_cast<std::uint16_t>(team.sum(pairs)), static_cast<std::uint16_t>(team.sum(others))};
    if (team.lane == 0) shapes[p] = shape;
  }
};

/// Of positions.
struct CountItems {
  const RowShape* shapes;

  constexpr std::int32_t operator()(std::int32_t p) const { return 1 + shapes[p].pairs + shapes[p].others; }
};

/// Over positions.
struct ListItems {
  TilingView tiling;
  const std::int32_t* partners;
  const RowShape* shapes;
  const std::int32_t* item_offsets;
  Item* items;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t p) const {
    const std::int32_t i = tiling.order[p];
    const Place place = tiling.places[i];
    Item* const row = items + item_offsets[p];
    int pairs = 1;
    int others = 1 + shapes[p].pairs;
    std::int32_t diagonal = -1;
    for (std::int32_t k = tiling.A.offsets[i] + team.lane, end = tiling.end(i); team.any(k < end); k += team.size) {
      const std::int32_t partner = k < end ? partners[k] : left_to_image;
      const std::int32_t j = k < end ? tiling.A.columns[k] : -1;
      const bool is_other = partner == unpaired && j != i;
      const int as_pair = team.enlist(partner >= 0, pairs);
      const int as_other = team.enlist(is_other, others);
      if (j == i) diagonal = k;
      if (partner < 0 && !is_other) continue;
      row[is_other ? as_other : as_pair] = {
          k, Code::of(tiling.column_in(place.tile, j), is_other ? Code::once : Code::twice), 0};
    }
    diagonal = -team.min(-diagonal);
    if (team.lane == 0)
      row[0] = {diagonal, Code::of(place.column, diagonal < 0 ? Code::bare_start : Code::diagonal_start), 0};
  }
};

/// A Layout's arrays for each slot.
struct SlotArrays {
  const std::int32_t* partners;
  Code::Stored* codes;
  std::int32_t* entries;
  std::int32_t* images;

  constexpr void write(std::int64_t slot, Item item) const {
    codes[slot] = item.code;
    entries[slot] = item.entry;
    images[slot] = Code(item.code).has_mirror() && item.entry >= 0 ? partners[item.entry] : -1;
  }
};

/// The items of all rows, by position.
struct Listing {
  std::vector<Tile> tiles;
  Array<RowShape> shapes;
  Indices offsets;
  Array<Item> items;
  Indices partners;
};

/// Gives the layout so many slots.
SlotArrays make_slots(Layout& layout, std::int64_t count, const Listing& listing);

// Each gives the layout its tiles and its slots.
void lay_out_streams(Listing listing, Layout& layout);
void lay_out_slices(Listing listing, Layout& layout);

}  // namespace krylith::detail::tiles

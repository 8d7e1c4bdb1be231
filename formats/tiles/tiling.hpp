#pragma once

#include <optional>
#include <vector>

#include "core/loops/shared_words.hpp"
#include "core/loops/teams.hpp"
#include "formats/clusters/clusters.hpp"
#include "formats/conversion/canonical.hpp"
#include "formats/tiles/layout.hpp"

// Which rows and columns each tile has. That depends on the pattern alone.

namespace krylith::detail::tiles {

/// What a device wants of its tiles.
struct Geometry {
  std::int32_t tiles_at_once;        ///< their number should be a multiple of this
  std::int32_t most_vector_entries;  ///< of one tile
};

/// For vectors whose entries take so many bytes.
Geometry geometry_for(const Executor& exec, std::size_t entry_bytes);
Geometry gpu_geometry(const Executor& exec, std::size_t entry_bytes);

/// A row's tile, and its column there.
struct Place {
  std::uint32_t column : 16 - Code::kind_bits;
  std::uint32_t tile : 16 + Code::kind_bits;
};

/// Each tile has a hash table of this size for its halo.
inline constexpr std::uint32_t halo_table_size = 8192;

/// Counting every column would make threads queue, so only one place in so many counts. Which places end up taken
/// doesn't depend on the order of insertion.
inline constexpr std::uint32_t counted_places = 32;
inline constexpr std::int32_t fullest_table = halo_table_size / counted_places * 7 / 8;

/// A Tiling as kernels see it. A row's position is its place in the order of the tiles.
struct TilingView {
  SortedRows A;
  const std::int32_t* order;
  const Place* places;
  std::int32_t* halo_keys;
  std::uint16_t* halo_columns;

  /// A hub's entries are held apart, so here it has none.
  constexpr bool is_hub(std::int32_t i) const { return clusters::is_hub(A.offsets, i); }
  constexpr std::int32_t end(std::int32_t i) const { return A.offsets[is_hub(i) ? i : i + 1]; }

  /// Where a tile's table is asked for column j at a given attempt.
  static constexpr std::int64_t probe(std::uint32_t tile, std::int32_t j, std::uint32_t attempt) {
    return std::int64_t{tile} * halo_table_size +
           ((static_cast<std::uint32_t>(j) * 0x9e3779b1U >> 16U) + attempt) % halo_table_size;
  }

  /// The tile's number for column j, which it must have.
  constexpr std::uint32_t column_in(std::uint32_t tile, std::int32_t j) const {
    if (const Place place = places[j]; place.tile == tile) return place.column;
    std::uint32_t attempt = 0;
    while (halo_keys[probe(tile, j, attempt)] != j) ++attempt;
    return halo_columns[probe(tile, j, attempt)];
  }
};

struct Tiling {
  CsrPattern32 pattern;
  Indices order;
  Array<Place> places;
  Indices halo_keys;
  Array<std::uint16_t> halo_columns;
  Indices ids;
  std::vector<Tile> tiles;  ///< as yet without slots

  /// For a team that shares a row.
  int lanes() const { return team_size(static_cast<double>(pattern.nnz()) / static_cast<double>(pattern.rows), 4); }

  TilingView view() { return {rows_of(pattern), order.data(), places.data(), halo_keys.data(), halo_columns.data()}; }
};

/// Of a square, canonical pattern. Nothing if its rows form no compact clusters.
std::optional<Tiling> tile(const CsrPattern32& pattern, Geometry geometry);

/// Over positions.
struct PlaceRows {
  const std::int32_t* order;
  const std::int32_t* tiles;
  const std::int32_t* row_offsets;
  Place* places;

  constexpr void operator()(std::int64_t p) const {
    const auto column = static_cast<std::uint32_t>(p - row_offsets[tiles[p]] + 1);
    places[order[p]] = {column & Code::last_column, static_cast<std::uint32_t>(tiles[p]) & 0x7ffffU};
  }
};

/// Over positions. A tile whose table has grown too full stops collecting.
struct CollectHalo {
  TilingView tiling;
  std::int32_t* fullness;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t p) const {
    const std::int32_t i = tiling.order[p];
    const std::uint32_t tile = tiling.places[i].tile;
    for (std::int32_t k = tiling.A.offsets[i] + team.lane, end = tiling.end(i); k < end; k += team.size) {
      const std::int32_t j = tiling.A.columns[k];
      if (tiling.places[j].tile == tile) continue;
      for (std::uint32_t attempt = 0; attempt < halo_table_size; ++attempt) {
        const std::int64_t probe = TilingView::probe(tile, j, attempt);
        const std::int32_t held = claim_shared(tiling.halo_keys[probe], -1, j);
        if (held == -1 && probe % counted_places == 0) add_shared(fullness[tile], 1);
        if (held == -1 || held == j || load_shared(fullness[tile]) > fullest_table) break;
      }
    }
  }
};

/// Of a list of places in the tables.
struct TileOfProbe {
  const std::int32_t* probes;

  constexpr std::int32_t operator()(std::int32_t k) const {
    return probes[k] / static_cast<std::int32_t>(halo_table_size);
  }
};

/// Over positions, and then over the halos' places in the tables, in order.
struct NumberColumns {
  TilingView tiling;
  const Tile* tiles;
  const std::int32_t* probes;
  std::int32_t* ids;

  constexpr void operator()(std::int64_t k) const {
    if (k < tiling.A.rows) {
      const Place place = tiling.places[tiling.order[k]];
      ids[tiles[place.tile].first_id + place.column - 1] = tiling.order[k];
      return;
    }
    const std::int32_t probe = probes[k - tiling.A.rows];
    const Tile& tile = tiles[probe / halo_table_size];
    const std::int64_t id = k - tiling.A.rows + tile.first_row + tile.rows;
    ids[id] = tiling.halo_keys[probe];
    tiling.halo_columns[probe] = static_cast<std::uint16_t>(id - tile.first_id + 1);
  }
};

}  // namespace krylith::detail::tiles

#include "formats/tiles/tiling.hpp"

#include <cmath>

#include "formats/conversion/moves.hpp"
#include "formats/conversion/tabulate.hpp"

namespace krylith::detail::tiles {
namespace {

/// Whether tiles of so many rows should fit. The largest is taken to be a tenth above the mean, and to have the halo
/// that was measured on meshes in three dimensions.
bool should_fit(double rows, double mean_length, Geometry geometry) {
  const double halo = 3 * std::sqrt(mean_length) * std::cbrt(rows * rows);
  return 1.1 * rows + halo <= Code::last_column && 2.2 * rows + halo <= geometry.most_vector_entries;
}

/// Larger tiles cut fewer pairs.
std::int32_t count_tiles(const CsrPattern32& pattern, Geometry geometry) {
  constexpr std::int64_t fewest_entries = std::int64_t{16} * streams_a_tile;
  constexpr std::int64_t step = 64;
  const double mean_length = static_cast<double>(pattern.nnz()) / static_cast<double>(pattern.rows);
  std::int64_t most_rows = step;
  while (should_fit(static_cast<double>(most_rows + step), mean_length, geometry)) most_rows += step;
  const std::int64_t needed = ceil_div(pattern.rows, most_rows);
  const std::int64_t in_waves = ceil_div<std::int64_t>(needed, geometry.tiles_at_once) * geometry.tiles_at_once;
  return static_cast<std::int32_t>(std::max(needed, std::min(in_waves, pattern.nnz() / fewest_entries)));
}

/// The places in the tables that hold a column, by tile and then by column, with the tile of each.
Sorted<std::int32_t> sorted_probes(const Indices& keys, std::int64_t columns) {
  const Executor& exec = keys.executor();
  Indices probes = flagged_places(prefix_sums(tabulated(exec, keys.size(), AtLeast{keys.data(), 0})));
  probes = gathered(probes, stable_sort(gathered(keys, probes), columns).order);
  const auto [tiles, order] =
      stable_sort(tabulated(exec, probes.size(), TileOfProbe{probes.data()}), keys.size() / halo_table_size);
  return {tiles, gathered(probes, order)};
}

/// If a tile is too large, it tries once more with twice as many. A halo that overflows its table is no mesh's.
std::optional<Tiling> try_to_tile(const CsrPattern32& pattern, Geometry geometry, std::int32_t count, bool may_retry) {
  const Executor& exec = pattern.executor();
  const std::int64_t table_entries = std::int64_t{count} * halo_table_size;
  if (table_entries > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  const auto [tile_of, order] = stable_sort(clusters::cluster_rows(pattern, count), count);
  const Indices row_offsets = offsets_of(tile_of, count);
  Tiling tiling{pattern,
                order,
                Array<Place>::uninitialized(exec, pattern.rows),
                filled(exec, table_entries, -1),
                Array<std::uint16_t>::uninitialized(exec, table_entries),
                filled(exec, 0, 0),
                {}};
  for_each(exec, pattern.rows, PlaceRows{order.data(), tile_of.data(), row_offsets.data(), tiling.places.data()});
  Indices fullness = filled(exec, count, 0);
  for_each_team(exec, pattern.rows, tiling.lanes(), CollectHalo{tiling.view(), fullness.data()});
  if (std::ranges::max(fullness.to_vector()) > fullest_table) return std::nullopt;

  const auto [tile_of_probe, probes] = sorted_probes(tiling.halo_keys, pattern.cols);
  const std::int64_t ids = pattern.rows + probes.size();
  if (ids > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  const std::vector<std::int32_t> rows = row_offsets.to_vector();
  const std::vector<std::int32_t> halos = offsets_of(tile_of_probe, count).to_vector();
  for (std::int32_t t = 0; t < count; ++t) {
    const Tile tile{0, rows[t], rows[t] + halos[t], rows[t + 1] - rows[t],
                    rows[t + 1] - rows[t] + halos[t + 1] - halos[t]};
    if (tile.columns > Code::last_column || tile.vector_entries() > geometry.most_vector_entries) {
      return may_retry ? try_to_tile(pattern, geometry, 2 * count, false) : std::nullopt;
    }
    tiling.tiles.push_back(tile);
  }

  tiling.ids = Indices::uninitialized(exec, ids);
  const auto tiles = Array<Tile>::from_vector(exec, tiling.tiles);
  for_each(exec, ids, NumberColumns{tiling.view(), tiles.data(), probes.data(), tiling.ids.data()});
  return tiling;
}

}  // namespace

Geometry geometry_for(const Executor& exec, [[maybe_unused]] std::size_t entry_bytes) {
  if constexpr (has_cuda) {
    if (exec.is_gpu()) return gpu_geometry(exec, entry_bytes);
  }
  return {1, 6144};  // in double, a CPU's nearest cache
}

std::optional<Tiling> tile(const CsrPattern32& pattern, Geometry geometry) {
  return try_to_tile(pattern, geometry, count_tiles(pattern, geometry), /*may_retry=*/true);
}

}  // namespace krylith::detail::tiles

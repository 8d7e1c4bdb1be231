#include <algorithm>
#include <limits>

#include "formats/packed/encoding.hpp"
#include "formats/packed/tile_steps.hpp"

namespace krylith::detail::packed {

double price_local_tiles(const CsrPattern32& pattern, const Sample& sample, Prices prices) {
  const LocalTileLayout layout{pattern.rows, pattern.cols, 1};
  const auto reached = std::ranges::count_if(sample, [&](const SampledEntry& entry) {
    const std::int64_t left = layout.first_column(entry.row / tile_height);
    return entry.column >= left && entry.column < left + layout.reach();
  });
  const double share = static_cast<double>(reached) / static_cast<double>(sample.size());
  return share * (prices.value + sizeof(std::uint16_t)) + (1 - share) * prices.odd_entry();
}

template <class Column>
std::optional<Regular> make_tiles(const CsrPattern32& pattern, const CsrPattern32& blocks, int b) {
  const Executor& exec = pattern.executor();
  Reached<Column> reached{rows_of(blocks), {pattern.rows, pattern.cols, b}};
  TileLayout<Column>& layout = reached.layout;
  const std::int64_t block_rows = layout.stored_rows() / b;

  auto lengths = Indices::uninitialized(exec, block_rows);
  for_each(exec, block_rows, MeasureBlockRows<Column>{reached, lengths.data()});
  auto ranks = Array<std::uint8_t>::uninitialized(exec, block_rows);
  auto slice_sizes = Indices::uninitialized(exec, block_rows / slice_height);
  layout.blocks = reduce(exec, block_rows, RankBlockRows{lengths.data(), ranks.data(), slice_sizes.data()}).value;
  if (layout.blocks > std::numeric_limits<std::int32_t>::max()) return std::nullopt;

  const Indices slice_offsets = prefix_sums(slice_sizes);
  auto columns = Array<Column>::uninitialized(exec, layout.blocks);
  layout.ranks = ranks.data();
  layout.slice_offsets = slice_offsets.data();
  layout.columns = columns.data();
  for_each(exec, block_rows, WriteColumns<Column>{reached, columns.data()});
  return Regular{layout, {ranks, slice_offsets, columns}};
}

template std::optional<Regular> make_tiles<std::uint16_t>(const CsrPattern32&, const CsrPattern32&, int);
template std::optional<Regular> make_tiles<std::int32_t>(const CsrPattern32&, const CsrPattern32&, int);

}  // namespace krylith::detail::packed

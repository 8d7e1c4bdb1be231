#include <algorithm>
#include <vector>

#include "formats/tiles/listing.hpp"
#include "krylith/detail/parallel_for.hpp"

namespace krylith::detail::tiles {
namespace {

/// The pairs of one row, or its other entries with its diagonal.
class Run {
 public:
  Run(const Listing& listing, const Tile& tile, int row, bool of_pairs) {
    // As a pair, padding needs the kind that leaves its zero alone.
    if (of_pairs) padding_.code = Code::of(0, Code::twice);
    if (row == 0) return;
    const std::int32_t position = tile.first_row + row - 1;
    const RowShape shape = listing.shapes.data()[position];
    const Item* const start = listing.items.data() + listing.offsets.data()[position];
    items_ = start + 1 + (of_pairs ? 0 : shape.pairs);
    count_ = of_pairs ? shape.pairs : shape.others;
    if (!of_pairs && start->entry >= 0) diagonal_ = start;
  }

  int length() const { return count_ + (diagonal_ != nullptr ? 1 : 0); }
  Item operator[](int k) const { return k < count_ ? items_[k] : k < length() ? *diagonal_ : padding_; }

 private:
  const Item* items_ = nullptr;
  const Item* diagonal_ = nullptr;
  Item padding_ = padding();
  int count_ = 0;
};

/// The longest rows first, so that few slots are padding and the CPU foresees where each loop ends.
void append_slices(const Listing& listing, const Tile& tile, bool of_pairs, std::vector<Slice>& slices) {
  std::vector<std::int32_t> keys;
  for (int row = 1; row <= tile.rows; ++row) {
    if (const int length = Run(listing, tile, row, of_pairs).length(); length > 0) keys.push_back(row - (length << 16));
  }
  std::ranges::sort(keys);
  for (std::size_t k = 0; k < keys.size(); ++k) {
    if (k % rows_a_slice == 0) slices.push_back({{}, static_cast<std::uint16_t>(-(keys[k] >> 16))});
    slices.back().rows[k % rows_a_slice] = static_cast<std::uint16_t>(keys[k]);
  }
}

void write_slots(const Listing& listing, const Tile& tile, const std::vector<Slice>& slices, SlotArrays slots) {
  std::int64_t first = tile.first_slot;
  for (int s = 0; s < tile.slices; first += std::int64_t{slices[s++].length} * rows_a_slice) {
    for (int lane = 0; lane < rows_a_slice; ++lane) {
      const Run run(listing, tile, slices[s].rows[lane], s < tile.slices_of_pairs);
      for (int k = 0; k < slices[s].length; ++k) slots.write(first + std::int64_t{k} * rows_a_slice + lane, run[k]);
    }
  }
}

}  // namespace

void lay_out_slices(Listing listing, Layout& layout) {
  const Executor& exec = listing.items.executor();
  std::vector<Tile>& tiles = listing.tiles;
  std::vector<std::vector<Slice>> slices(tiles.size());
  parallel_for(exec, std::ssize(tiles), [&](std::int64_t t) {
    append_slices(listing, tiles[t], true, slices[t]);
    tiles[t].slices_of_pairs = static_cast<std::int32_t>(slices[t].size());
    append_slices(listing, tiles[t], false, slices[t]);
    tiles[t].slices = static_cast<std::int32_t>(slices[t].size());
  });

  std::vector<Slice> all;
  std::int64_t slot_count = 0;
  for (std::size_t t = 0; t < tiles.size(); ++t) {
    tiles[t].first_slot = slot_count;
    tiles[t].first_slice = static_cast<std::int32_t>(all.size());
    all.insert(all.end(), slices[t].begin(), slices[t].end());
    for (const Slice& slice : slices[t]) slot_count += std::int64_t{slice.length} * rows_a_slice;
  }
  const SlotArrays slots = make_slots(layout, slot_count, listing);
  parallel_for(exec, std::ssize(tiles), [&](std::int64_t t) { write_slots(listing, tiles[t], slices[t], slots); });
  layout.slices = Array<Slice>::from_vector(exec, std::move(all));
  layout.tiles = Array<Tile>::from_vector(exec, std::move(tiles));
}

}  // namespace krylith::detail::tiles

#include "formats/tiles/listing.hpp"

#include "core/backend.hpp"
#include "formats/conversion/tabulate.hpp"

namespace krylith::detail::tiles {
namespace {

Listing list_rows(Tiling& tiling, const Indices& partners) {
  const Executor& exec = partners.executor();
  const std::int64_t rows = tiling.pattern.rows;
  auto shapes = Array<RowShape>::uninitialized(exec, rows);
  for_each_team(exec, rows, tiling.lanes(), MeasureShapes{tiling.view(), partners.data(), shapes.data()});
  const Indices offsets = prefix_sums(tabulated(exec, rows, CountItems{shapes.data()}));
  auto items = Array<Item>::uninitialized(exec, last(offsets));
  for_each_team(exec, rows, tiling.lanes(),
                ListItems{tiling.view(), partners.data(), shapes.data(), offsets.data(), items.data()});
  return {tiling.tiles, shapes, offsets, items, partners};
}

template <class T>
Array<T> empty(const Executor& exec) {
  return Array<T>::uninitialized(exec, 0);
}

}  // namespace

SlotArrays make_slots(Layout& layout, std::int64_t count, const Listing& listing) {
  const Executor& exec = listing.items.executor();
  layout.codes = Array<Code::Stored>::uninitialized(exec, count);
  layout.entries = Indices::uninitialized(exec, count);
  layout.images = Indices::uninitialized(exec, count);
  return {listing.partners.data(), layout.codes.data(), layout.entries.data(), layout.images.data()};
}

Layout lay_out(Tiling tiling, const Indices& partners, Mirror mirror) {
  const Executor& exec = partners.executor();
  Layout layout{.tiles = empty<Tile>(exec),
                .most_vector_entries = std::ranges::max(tiling.tiles, {}, &Tile::vector_entries).vector_entries(),
                .ids = tiling.ids,
                .mirror = mirror,
                .streams = empty<Stream>(exec),
                .slices = empty<Slice>(exec),
                .codes = empty<Code::Stored>(exec),
                .entries = empty<std::int32_t>(exec),
                .images = empty<std::int32_t>(exec)};
  (exec.is_gpu() || is_reference(exec) ? lay_out_streams : lay_out_slices)(list_rows(tiling, partners), layout);
  return layout;
}

}  // namespace krylith::detail::tiles

#include "formats/tiles/streams.hpp"

#include "formats/conversion/moves.hpp"

namespace krylith::detail::tiles {
namespace {

/// Returns the tile's steps.
std::int32_t schedule_on_host(const Lists& lists, const Tile& tile, Stream* streams) {
  std::vector<std::int32_t> claims(tile.rows + 1, unclaimed);
  std::vector<Bidder> bidders;
  bidders.reserve(streams_a_tile);
  for (int stream = 0; stream < streams_a_tile; ++stream) bidders.emplace_back(lists, tile, stream);
  std::int32_t steps = 0;
  for (; std::ranges::any_of(bidders, &Bidder::has_work); ++steps) {
    for (int round = 0; round < bidding_rounds; ++round) {
      for (Bidder& bidder : bidders) bidder.bid(claims.data(), round);
    }
    for (Bidder& bidder : bidders) bidder.advance(claims.data());
  }
  std::ranges::transform(bidders, streams, &Bidder::stream);
  return steps;
}

/// Returns each tile's steps.
std::vector<std::int32_t> schedule(const Lists& lists, Array<Stream>& streams) {
  const Executor& exec = streams.executor();
  const auto count = static_cast<std::int32_t>(streams.size() / streams_a_tile);
  auto steps = Indices::uninitialized(exec, count);
  if constexpr (has_cuda) {
    if (exec.is_gpu()) schedule_on_gpu(exec, count, lists, streams.data(), steps.data());
  }
  for (std::int64_t t = 0; t < count && !exec.is_gpu(); ++t) {
    steps.data()[t] = schedule_on_host(lists, lists.tiles[t], streams.data() + t * streams_a_tile);
  }
  return steps.to_vector();
}

}  // namespace

void lay_out_streams(Listing listing, Layout& layout) {
  const Executor& exec = listing.items.executor();
  std::vector<Tile>& tiles = listing.tiles;
  const auto lists = [&] {
    layout.tiles = Array<Tile>::from_vector(exec, tiles);
    return Lists{layout.tiles.data(), listing.offsets.data(), listing.items.data()};
  };
  layout.streams = Array<Stream>::uninitialized(exec, std::ssize(tiles) * streams_a_tile);
  const std::vector<std::int32_t> steps = schedule(lists(), layout.streams);

  const std::int64_t rows = listing.shapes.size();
  const std::int64_t longest_row = row_lengths(CsrPattern32{rows, 0, listing.offsets, listing.partners}).longest;
  std::vector<std::int32_t> bounds{0};
  for (const Tile& tile : tiles) bounds.push_back(tile.first_row + tile.rows);
  bounds = gathered(listing.offsets, Indices::from_vector(exec, bounds)).to_vector();

  std::int64_t slots = 0;
  for (std::size_t t = 0; t < tiles.size(); ++t) {
    const std::int64_t share = ceil_div(std::max(bounds[t + 1] - bounds[t], 1), streams_a_tile);
    tiles[t].first_slot = slots;
    tiles[t].steps = ceil_div(steps[t], steps_a_load) * steps_a_load;
    tiles[t].turns = static_cast<std::int32_t>(std::min<std::int64_t>(longest_row / share + 2, streams_a_tile));
    slots += std::int64_t{tiles[t].steps} * streams_a_tile;
  }
  for_each(exec, layout.streams.size(), WriteStreams{lists(), make_slots(layout, slots, listing)});
}

}  // namespace krylith::detail::tiles

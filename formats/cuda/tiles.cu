#include "core/cuda/teams.cuh"
#include "core/instantiate.hpp"
#include "formats/clusters/steps.hpp"
#include "formats/conversion/tabulate.hpp"
#include "formats/tiles/streams.hpp"

namespace krylith::detail {
namespace tiles {
namespace {

__global__ void __launch_bounds__(streams_a_tile) schedule_tiles(Lists lists, Stream* streams, std::int32_t* steps) {
  __shared__ std::int32_t claims[Code::last_column + 1];
  const Tile tile = lists.tiles[blockIdx.x];
  for (int r = static_cast<int>(threadIdx.x); r <= tile.rows; r += streams_a_tile) claims[r] = unclaimed;
  Bidder bidder(lists, tile, static_cast<int>(threadIdx.x));
  std::int32_t step = 0;
  for (; __syncthreads_or(bidder.has_work()) != 0; ++step) {
    for (int round = 0; round < bidding_rounds && __syncthreads_or(bidder.bid(claims, round)) != 0;) ++round;
    bidder.advance(claims);
  }
  streams[cuda::thread_index()] = bidder.stream();
  if (threadIdx.x == 0) steps[blockIdx.x] = step;
}

}  // namespace

void schedule_on_gpu(const Executor& exec, std::int32_t tiles, const Lists& lists, Stream* streams,
                     std::int32_t* steps) {
  cuda::launch(exec, {dim3(tiles), streams_a_tile}, schedule_tiles, lists, streams, steps);
}

}  // namespace tiles

using namespace clusters;
using namespace tiles;

KRYLITH_COMPILE_FOR_EACH(PlantSeeds)
KRYLITH_COMPILE_FOR_EACH(SetPrices)
KRYLITH_COMPILE_FOR_EACH(Settle)
KRYLITH_COMPILE_FOR_EACH(Tabulate<SampledNeighbour>)
KRYLITH_COMPILE_FOR_EACH_TEAM(Propagate)
KRYLITH_COMPILE_FOR_EACH_TEAM(SampleEdges)
KRYLITH_COMPILE_FOR_EACH_TEAM(Spread)
KRYLITH_COMPILE_REDUCE(FindNeighbours)
KRYLITH_COMPILE_REDUCE(WeighRound)

KRYLITH_COMPILE_FOR_EACH(NumberColumns)
KRYLITH_COMPILE_FOR_EACH(PlaceRows)
KRYLITH_COMPILE_FOR_EACH(Tabulate<CountItems>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<TileOfProbe>)
KRYLITH_COMPILE_FOR_EACH(WriteStreams)
KRYLITH_COMPILE_FOR_EACH_TEAM(CollectHalo)
KRYLITH_COMPILE_FOR_EACH_TEAM(ListItems)
KRYLITH_COMPILE_FOR_EACH_TEAM(MeasureShapes)

KRYLITH_COMPILE_REDUCE(StoreSlots<float, packed::CodedValues<float>>)
KRYLITH_COMPILE_REDUCE(StoreSlots<double, packed::CodedValues<double>>)
KRYLITH_COMPILE_REDUCE(StoreSlots<double, packed::PlainValues<double, float>>)

#define KRYLITH_INSTANTIATE(T)                        \
  KRYLITH_COMPILE_FOR_EACH(LoadSlots<Native<T>>)      \
  KRYLITH_COMPILE_FOR_EACH_TEAM(FindPairs<Native<T>>) \
  KRYLITH_COMPILE_REDUCE(StoreSlots<Native<T>, packed::PlainValues<Native<T>>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

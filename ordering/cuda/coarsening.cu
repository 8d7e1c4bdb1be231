#include "core/cuda/teams.cuh"
#include "formats/conversion/tabulate.hpp"
#include "ordering/coarsening/compression_steps.hpp"
#include "ordering/coarsening/contraction_steps.hpp"
#include "ordering/coarsening/matching_steps.hpp"

namespace krylith::detail {

using namespace coarsening;

KRYLITH_COMPILE_FOR_EACH(Tabulate<HashOfRow>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<LeaderOfRow>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<IsLeader>)
KRYLITH_COMPILE_FOR_EACH(MeasureVertex)
KRYLITH_COMPILE_FOR_EACH(ListNeighbours)

KRYLITH_COMPILE_FOR_EACH(FindLightness)
KRYLITH_COMPILE_FOR_EACH(ChooseMate<false>)
KRYLITH_COMPILE_FOR_EACH(ChooseMate<true>)
KRYLITH_COMPILE_FOR_EACH(PairMutualChoices)
KRYLITH_COMPILE_FOR_EACH(Tabulate<HubOfSingle>)
KRYLITH_COMPILE_FOR_EACH(PairAroundHubs)
KRYLITH_COMPILE_FOR_EACH(Tabulate<IsFirstOfPair>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<PairOf>)

KRYLITH_COMPILE_FOR_EACH(MeasurePair)
KRYLITH_COMPILE_FOR_EACH_TEAM(ListEdges)
KRYLITH_COMPILE_FOR_EACH(Tabulate<IsNewEdge>)
KRYLITH_COMPILE_FOR_EACH(MergeEdges)
KRYLITH_COMPILE_FOR_EACH(Tabulate<BoundOfRow>)

}  // namespace krylith::detail

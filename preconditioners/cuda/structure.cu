#include "core/cuda/teams.cuh"
#include "core/instantiate.hpp"
#include "formats/conversion/entry_loop.hpp"
#include "formats/conversion/tabulate.hpp"
#include "preconditioners/structure/constraints.hpp"
#include "preconditioners/structure/gradient.hpp"
#include "preconditioners/structure/vertices.hpp"

namespace krylith::detail {

using namespace structure;

#define KRYLITH_INSTANTIATE(T) KRYLITH_COMPILE_FOR_EACH(TakeRealValues<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

KRYLITH_COMPILE_FOR_EACH(ClaimLowestEdges)
KRYLITH_COMPILE_FOR_EACH(FindContainers)
KRYLITH_COMPILE_FOR_EACH(FindMidpoints)
KRYLITH_COMPILE_FOR_EACH(KeepVertices)
KRYLITH_COMPILE_FOR_EACH(ListParents)
KRYLITH_COMPILE_FOR_EACH(RecordVertices)
KRYLITH_COMPILE_FOR_EACH(SampleComponents)
KRYLITH_COMPILE_FOR_EACH(Tabulate<CountEnds>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<CountParents>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<Equals>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<EveryNth>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<HoldsClaim>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<IsVertex>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<LacksEnd>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<LacksSign>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<Quotient>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<RandomRow>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<StackedRowLength>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<Stays>)
KRYLITH_COMPILE_FOR_EACH(TakeSignedMagnitudes<Complex<double>>)
KRYLITH_COMPILE_FOR_EACH(TakeSignedMagnitudes<Complex<float>>)
KRYLITH_COMPILE_FOR_EACH(VoteOnKinds)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, FlagAgreeing)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, FlagWithinKinds)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, InterleaveEntries)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, ListEnds)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, MirrorRatios)
KRYLITH_COMPILE_FOR_EACH_TEAM(Upwind)
KRYLITH_COMPILE_REDUCE(CompareParts<Complex<double>>)
KRYLITH_COMPILE_REDUCE(CompareParts<Complex<float>>)
KRYLITH_COMPILE_REDUCE(GrowStars)
KRYLITH_COMPILE_REDUCE(SampleAsymmetry)
KRYLITH_COMPILE_REDUCE(VoteOnDivergence)
KRYLITH_COMPILE_REDUCE(VoteOnHierarchy)
KRYLITH_COMPILE_REDUCE_TEAMS(ClassifyRows)
KRYLITH_COMPILE_REDUCE_TEAMS(CountContained)
KRYLITH_COMPILE_REDUCE_TEAMS(CountUnmirrored)

}  // namespace krylith::detail

#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "core/loops/fill.hpp"
#include "formats/conversion/entry_loop.hpp"
#include "formats/conversion/tabulate.hpp"
#include "preconditioners/amg/coarsening/aggregate_steps.hpp"
#include "preconditioners/amg/coarsening/heaviest_steps.hpp"
#include "preconditioners/amg/coarsening/interpolation_steps.hpp"
#include "preconditioners/amg/coarsening/prolongator_steps.hpp"
#include "preconditioners/amg/coarsest.hpp"
#include "preconditioners/amg/input.hpp"
#include "preconditioners/amg/rotations.hpp"
#include "preconditioners/cuda/row_table.cuh"

namespace krylith::detail {

namespace multigrid {
KRYLITH_COMPILE_SUMMED_ROWS(CouplingTerms)
KRYLITH_COMPILE_SUMMED_ROWS(ProductTerms<double, float>)
KRYLITH_COMPILE_SUMMED_ROWS(ProductTerms<float, double>)
KRYLITH_COMPILE_SUMMED_ROWS(SmoothedTerms)
KRYLITH_COMPILE_SUMMED_ROWS(TripleTerms)
}  // namespace multigrid

using namespace multigrid;

#define KRYLITH_INSTANTIATE(T) KRYLITH_COMPILE_REDUCE(TakeRealVector<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

KRYLITH_COMPILE_FOR_EACH(Compete)
KRYLITH_COMPILE_FOR_EACH(Convert<double, double>)
KRYLITH_COMPILE_FOR_EACH(Convert<double, float>)
KRYLITH_COMPILE_FOR_EACH(Convert<float, double>)
KRYLITH_COMPILE_FOR_EACH(DrawKeys)
KRYLITH_COMPILE_FOR_EACH(DrawPriorities)
KRYLITH_COMPILE_FOR_EACH(FillConstants)
KRYLITH_COMPILE_FOR_EACH(FindLargestCoupling)
KRYLITH_COMPILE_FOR_EACH(FindWeights<double>)
KRYLITH_COMPILE_FOR_EACH(FindWeights<float>)
KRYLITH_COMPILE_FOR_EACH(FlagLinkedRoots)
KRYLITH_COMPILE_FOR_EACH(InterpolateDirectly)
KRYLITH_COMPILE_FOR_EACH(ListWeights)
KRYLITH_COMPILE_FOR_EACH(MakeNarrow)
KRYLITH_COMPILE_FOR_EACH(SpreadKeys)
KRYLITH_COMPILE_FOR_EACH(CopyToDense)
KRYLITH_COMPILE_FOR_EACH(Tabulate<AggregateOfRoot>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<CoarseNumber>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<OwnAggregate>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<IsCoarse>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<IsRoot>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<JoinAggregate>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<KindOf>)
KRYLITH_COMPILE_FOR_EACH(TakeVectorRows)
KRYLITH_COMPILE_FOR_EACH(Tabulate<LengthAt>)
KRYLITH_COMPILE_FOR_EACH_TEAM(RenumberRows)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, RenameEntries)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, SplitStiffness)
KRYLITH_COMPILE_FOR_EACH_TEAM(Eliminate)
KRYLITH_COMPILE_FOR_EACH_TEAM(FindHeaviestNeighbour)
KRYLITH_COMPILE_FOR_EACH_TEAM(FindStrongConnections)
KRYLITH_COMPILE_FOR_EACH_TEAM(FindRowNorms<double>)
KRYLITH_COMPILE_FOR_EACH_TEAM(FindRowNorms<float>)
KRYLITH_COMPILE_FOR_EACH_TEAM(Orthonormalise)
KRYLITH_COMPILE_FOR_EACH_TEAM(RestrictNorms)
KRYLITH_COMPILE_REDUCE(AddLengths)
KRYLITH_COMPILE_REDUCE(ChooseRoots)
KRYLITH_COMPILE_REDUCE(CountNonzeroRowSums)
KRYLITH_COMPILE_REDUCE(Decide)
KRYLITH_COMPILE_REDUCE(DecideFarApart)
KRYLITH_COMPILE_FOR_EACH(SpreadStates)
KRYLITH_COMPILE_FOR_EACH(Fill<std::uint8_t>)
KRYLITH_COMPILE_REDUCE(InterpolateExtended)
KRYLITH_COMPILE_REDUCE(SummariseRows)
KRYLITH_COMPILE_REDUCE(VoteOnSpace)

}  // namespace krylith::detail

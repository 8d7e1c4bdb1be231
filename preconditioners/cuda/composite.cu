#include "core/cuda/teams.cuh"
#include "core/instantiate.hpp"
#include "formats/conversion/tabulate.hpp"
#include "preconditioners/composite/ams_steps.hpp"
#include "preconditioners/composite/composite.hpp"
#include "preconditioners/composite/cpr_steps.hpp"
#include "preconditioners/incomplete/coloured_factors.hpp"
#include "preconditioners/vectors.hpp"

namespace krylith::detail {

#define KRYLITH_INSTANTIATE(T)                                        \
  KRYLITH_COMPILE_FOR_EACH(FillAtRandom<Native<T>>)                   \
  KRYLITH_COMPILE_FOR_EACH(DropNonFinite<Native<T>>)                  \
  KRYLITH_COMPILE_REDUCE(FindNonFinite<Native<T>>)                    \
  KRYLITH_COMPILE_FOR_EACH(InvertOrZero<Native<T>>)                   \
  KRYLITH_COMPILE_FOR_EACH(SplitParts<Native<T>>)                     \
  KRYLITH_COMPILE_FOR_EACH(JoinParts<Native<T>>)                      \
  KRYLITH_COMPILE_FOR_EACH_TEAM(factor::SolveClass<Native<T>, false>) \
  KRYLITH_COMPILE_FOR_EACH_TEAM(factor::SolveClass<Native<T>, true>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

KRYLITH_COMPILE_FOR_EACH(cpr_steps::InvertCells)
KRYLITH_COMPILE_FOR_EACH(Tabulate<cpr_steps::RowOfKind>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<factor::ClassOfRow>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<factor::StartOfClass>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<factor::StartOfUpperPart>)
KRYLITH_COMPILE_REDUCE(MarkEnds)
KRYLITH_COMPILE_REDUCE(cpr_steps::SurveyCells)
KRYLITH_COMPILE_REDUCE(factor::EliminateClass<Complex<double>>)
KRYLITH_COMPILE_REDUCE(factor::EliminateClass<double>)
KRYLITH_COMPILE_REDUCE(factor::TakeColours)

}  // namespace krylith::detail

#include "core/cuda/teams.cuh"
#include "core/instantiate.hpp"
#include "direct/numeric/assembly.hpp"
#include "direct/numeric/numerical_factors.hpp"
#include "direct/solve_steps.hpp"
#include "formats/conversion/entry_loop.hpp"

namespace krylith::detail {

KRYLITH_COMPILE_FOR_EACH(multifrontal::LocateUpdates)
KRYLITH_COMPILE_FOR_EACH(multifrontal::MultiplyScales)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, multifrontal::FindEntries)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, multifrontal::FindMirrors)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, multifrontal::LocateEntries)

#define KRYLITH_INSTANTIATE_WIDE(W)                                              \
  KRYLITH_COMPILE_FOR_EACH(multifrontal::LoadEstimate<W>)                        \
  KRYLITH_COMPILE_FOR_EACH(multifrontal::MeasureCouplings<W>)                    \
  KRYLITH_COMPILE_FOR_EACH(multifrontal::TakeOrZero<W>)                          \
  KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, multifrontal::RatiosToMirrors<W>) \
  KRYLITH_COMPILE_REDUCE_TEAMS(multifrontal::ScaleRows<W>)                       \
  KRYLITH_COMPILE_REDUCE(multifrontal::MeasureScaled<W>)                         \
  KRYLITH_COMPILE_REDUCE_TEAMS(multifrontal::ApplyScales<W>)                     \
  KRYLITH_COMPILE_REDUCE_TEAMS(multifrontal::CheckProbe<W>)                      \
  KRYLITH_COMPILE_REDUCE_TEAMS(multifrontal::Equilibrate<W>)                     \
  KRYLITH_COMPILE_REDUCE_TEAMS(multifrontal::GuessScales<W>)                     \
  KRYLITH_COMPILE_REDUCE_TEAMS(multifrontal::LoadProbe<W>)                       \
  KRYLITH_COMPILE_REDUCE_TEAMS(multifrontal::MeasureAsymmetry<W>)                \
  KRYLITH_COMPILE_REDUCE_TEAMS(multifrontal::MeasureRows<W>)                     \
  KRYLITH_COMPILE_REDUCE_TEAMS(multifrontal::SplitOffCouplings<W>)
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE_WIDE)

#define KRYLITH_INSTANTIATE(T)                                         \
  KRYLITH_COMPILE_FOR_EACH(multifrontal::LoadRightHandSide<Native<T>>) \
  KRYLITH_COMPILE_FOR_EACH(multifrontal::StoreSolution<Native<T>>)     \
  KRYLITH_COMPILE_REDUCE(multifrontal::MeasurePivots<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

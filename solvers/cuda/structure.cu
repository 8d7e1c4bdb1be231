#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "formats/conversion/entry_loop.hpp"
#include "formats/conversion/tabulate.hpp"
#include "solvers/block/fields.hpp"
#include "solvers/block/schur.hpp"
#include "solvers/operands/reduction_steps.hpp"

namespace krylith::detail {

#define KRYLITH_INSTANTIATE(T)                                           \
  KRYLITH_COMPILE_FOR_EACH(InvertPressureMass<Native<T>>)                \
  KRYLITH_COMPILE_FOR_EACH(LumpInverse<Native<T>>)                       \
  KRYLITH_COMPILE_FOR_EACH(PlanEliminations<Native<T>>)                  \
  KRYLITH_COMPILE_FOR_EACH(ReduceRightHandSide<Native<T>>)               \
  KRYLITH_COMPILE_FOR_EACH(SetFixedUnknowns<Native<T>>)                  \
  KRYLITH_COMPILE_FOR_EACH(SetMultipliers<Native<T>>)                    \
  KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, ReduceEntries<Native<T>>) \
  KRYLITH_COMPILE_REDUCE(MeasureFreeDiagonal<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

KRYLITH_COMPILE_FOR_EACH(NormaliseScales)
KRYLITH_COMPILE_FOR_EACH(Tabulate<FieldByKind>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<FieldBySize>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<LookUpField>)
KRYLITH_COMPILE_FOR_EACH_ENTRY(std::int32_t, FlagLaterFields)

}  // namespace krylith::detail

#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "preconditioners/incomplete/fsai_steps.hpp"
#include "preconditioners/simple/block_jacobi_steps.hpp"
#include "preconditioners/simple/diagonal_spread.hpp"
#include "preconditioners/simple/invert_diagonal.hpp"

namespace krylith::detail {

KRYLITH_COMPILE_FOR_EACH(FlagNewPatterns)
KRYLITH_COMPILE_FOR_EACH(CountLowerEntries)

#define KRYLITH_INSTANTIATE(T)                        \
  KRYLITH_COMPILE_REDUCE(InvertDiagonal<Native<T>>)   \
  KRYLITH_COMPILE_REDUCE(MeasureDiagonal<Native<T>>)  \
  KRYLITH_COMPILE_REDUCE(InvertBlocks<Native<T>>)     \
  KRYLITH_COMPILE_FOR_EACH(MultiplyBlocks<Native<T>>) \
  KRYLITH_COMPILE_FOR_EACH(ChooseColumns<Native<T>>)  \
  KRYLITH_COMPILE_REDUCE(SolveFsaiRows<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

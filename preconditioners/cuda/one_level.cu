#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "formats/conversion/tabulate.hpp"
#include "preconditioners/incomplete/fsai_steps.hpp"
#include "preconditioners/simple/block_jacobi_steps.hpp"
#include "preconditioners/simple/diagonal_operator.hpp"
#include "preconditioners/simple/diagonal_spread.hpp"
#include "preconditioners/simple/lanczos.hpp"

namespace krylith::detail {

KRYLITH_COMPILE_FOR_EACH(Tabulate<StartsNode>)
KRYLITH_COMPILE_FOR_EACH(Tabulate<FsaiRowLength>)

#define KRYLITH_INSTANTIATE(T)                                      \
  KRYLITH_COMPILE_REDUCE(InvertDiagonal<Native<T>>)                 \
  KRYLITH_COMPILE_REDUCE(MeasureDiagonal<Native<T>>)                \
  KRYLITH_COMPILE_REDUCE(InvertBlocks<Native<T>>)                   \
  KRYLITH_COMPILE_FOR_EACH(MultiplyBlocks<Native<T>, false>)        \
  KRYLITH_COMPILE_FOR_EACH(MultiplyBlocks<Native<T>, true>)         \
  KRYLITH_COMPILE_FOR_EACH(ScaleByConjugate<Native<T>>)             \
  KRYLITH_COMPILE_REDUCE(StartLanczos<Native<T>>)                   \
  KRYLITH_COMPILE_REDUCE(ProjectLanczos<Native<T>>)                 \
  KRYLITH_COMPILE_REDUCE(AdvanceLanczos<Native<T>>)                 \
  KRYLITH_COMPILE_FOR_EACH(UseProduct<Native<T>, Relax<Native<T>>>) \
  KRYLITH_COMPILE_FOR_EACH(ChooseColumns<Native<T>>)                \
  KRYLITH_COMPILE_REDUCE(SolveFsaiRows<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

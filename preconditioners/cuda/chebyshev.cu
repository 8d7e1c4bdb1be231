#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "preconditioners/simple/lanczos.hpp"

namespace krylith::detail {

#define KRYLITH_INSTANTIATE(T)                      \
  KRYLITH_COMPILE_REDUCE(StartLanczos<Native<T>>)   \
  KRYLITH_COMPILE_REDUCE(ProjectLanczos<Native<T>>) \
  KRYLITH_COMPILE_REDUCE(AdvanceLanczos<Native<T>>) \
  KRYLITH_COMPILE_FOR_EACH(UseProduct<Native<T>, Relax<Native<T>>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "core/ranks/steps.hpp"

namespace krylith::detail {

KRYLITH_COMPILE_FOR_EACH(GatherBytes)

#define KRYLITH_INSTANTIATE(T)                  \
  KRYLITH_COMPILE_FOR_EACH(GatherAt<Native<T>>) \
  KRYLITH_COMPILE_FOR_EACH(AddAt<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "preconditioners/invert_diagonal.hpp"

namespace krylith::detail {

#define KRYLITH_INSTANTIATE(T) KRYLITH_COMPILE_REDUCE(InvertDiagonal<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

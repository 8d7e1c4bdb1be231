#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "core/loops/elementwise.hpp"
#include "core/operator/conjugate.hpp"

namespace krylith::detail {

#define KRYLITH_INSTANTIATE(T)                     \
  KRYLITH_COMPILE_FOR_EACH(Fill<Native<T>>)        \
  KRYLITH_COMPILE_FOR_EACH(Copy<Native<T>>)        \
  KRYLITH_COMPILE_FOR_EACH(Scale<Native<T>>)       \
  KRYLITH_COMPILE_FOR_EACH(blas::Scale<Native<T>>) \
  KRYLITH_COMPILE_FOR_EACH(blas::Axpy<Native<T>>)  \
  KRYLITH_COMPILE_REDUCE(blas::Dot<Native<T>>)     \
  KRYLITH_COMPILE_REDUCE(blas::Norm<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)
KRYLITH_COMPILE_FOR_EACH(Conjugate<Complex<float>>)
KRYLITH_COMPILE_FOR_EACH(Conjugate<Complex<double>>)
KRYLITH_COMPILE_FOR_EACH(Fill<std::int32_t>)
KRYLITH_COMPILE_FOR_EACH(Fill<std::int64_t>)

}  // namespace krylith::detail

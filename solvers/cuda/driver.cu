#include "core/cuda/loops.cuh"
#include "core/cuda/stream_runner.cuh"
#include "core/instantiate.hpp"
#include "solvers/driver/driver_loop.hpp"
#include "solvers/operands/matrix_steps.hpp"
#include "solvers/sequence/steps.hpp"

namespace krylith::detail {

template <class T, class Inner>
std::unique_ptr<Driver<T>> cuda::make_driver(const Problem<T>& problem, InnerSolver<Inner>& solver) {
  return std::make_unique<DriverLoop<T, Inner, StreamRunner<T, Check>>>(problem, solver);
}

#define KRYLITH_INSTANTIATE(T, Inner) \
  template std::unique_ptr<Driver<T>> cuda::make_driver(const Problem<T>&, InnerSolver<Inner>&);
KRYLITH_FOR_PRECISIONS(KRYLITH_INSTANTIATE)

#define KRYLITH_COMPILE(T)                                \
  KRYLITH_COMPILE_REDUCE(MeasureValues<Native<T>>)        \
  KRYLITH_COMPILE_FOR_EACH(ApplyWeights<Native<T>>)       \
  KRYLITH_COMPILE_REDUCE(WeighProducts<Native<T>>)        \
  KRYLITH_COMPILE_REDUCE(MeasureVector<Native<T>>)        \
  KRYLITH_COMPILE_REDUCE(TakeWeightedDots<Native<T>>)     \
  KRYLITH_COMPILE_REDUCE(SumEntries<Native<T>>)           \
  KRYLITH_COMPILE_REDUCE(FindFaults<Native<T>>)           \
  KRYLITH_COMPILE_REDUCE(MeasureTerms<Native<T>>)         \
  KRYLITH_COMPILE_REDUCE(MeasureExactResidual<Native<T>>) \
  KRYLITH_COMPILE_FOR_EACH(TakeAdjointValues<Native<T>>)  \
  KRYLITH_COMPILE_REDUCE(MeasureLengths<Native<T>>)       \
  KRYLITH_COMPILE_FOR_EACH(InvertSquaredLengths<Native<T>>)
KRYLITH_FOR_SCALARS(KRYLITH_COMPILE)

// From float to double is compiled for the factorisations.
KRYLITH_COMPILE_FOR_EACH(TakeValues<double, float>)
KRYLITH_COMPILE_FOR_EACH(TakeValues<Complex<double>, Complex<float>>)

}  // namespace krylith::detail

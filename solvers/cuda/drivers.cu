#include "core/instantiate.hpp"
#include "solvers/cuda/one_kernel_runner.cuh"
#include "solvers/driver_loop.hpp"
#include "solvers/methods.hpp"

namespace krylith::detail::cuda {
namespace {

template <class T, class Method>
std::unique_ptr<Driver<T>> make_driver_for(const Problem<T>& problem) {
  using State = Method::State;
  using Checks = StreamRunner<T, Check>;
  if constexpr (Method::one_kernel) {
    if (problem.options.one_kernel && OneKernelRunner<T, State>::suits(problem.A, problem.M)) {
      return std::make_unique<DriverLoop<T, Method, OneKernelRunner<T, State>, Checks>>(problem);
    }
  }
  return std::make_unique<DriverLoop<T, Method, StreamRunner<T, State>, Checks>>(problem);
}

}  // namespace

template <class T>
std::unique_ptr<Driver<T>> make_driver(const Problem<T>& problem) {
  std::unique_ptr<Driver<T>> driver;
  for_each_method<T>([&]<class Method>(std::type_identity<Method>) {
    if (Method::name == problem.options.solver) driver = make_driver_for<T, Method>(problem);
  });
  return driver;
}

#define KRYLITH_INSTANTIATE(T) template std::unique_ptr<Driver<Native<T>>> make_driver(const Problem<Native<T>>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cuda

#pragma once

#include "solvers/cuda/one_kernel_runner.cuh"
#include "solvers/driver_loop.hpp"
#include "solvers/methods.hpp"

// Three files instantiate this, since one would take two minutes to compile.

namespace krylith::detail::cuda {

template <class T, class Method>
std::unique_ptr<Driver<T>> make_driver_for(const Problem<T>& problem) {
  using State = Method::State;
  using Checks = StreamRunner<T, Check>;
  if constexpr (Method::one_kernel) {
    if (problem.options.one_kernel &&
        OneKernelRunner<T, Method>::suits(Method(problem.options, problem.A.rows()), problem.A, problem.M)) {
      return std::make_unique<DriverLoop<T, Method, OneKernelRunner<T, Method>, Checks>>(problem);
    }
  }
  return std::make_unique<DriverLoop<T, Method, StreamRunner<T, State>, Checks>>(problem);
}

template <class T>
std::unique_ptr<Driver<T>> make_driver(const Problem<T>& problem) {
  std::unique_ptr<Driver<T>> driver;
  for_each_method<T>([&]<class Method>(std::type_identity<Method>) {
    if (Method::name == problem.options.solver) driver = make_driver_for<T, Method>(problem);
  });
  return driver;
}

}  // namespace krylith::detail::cuda

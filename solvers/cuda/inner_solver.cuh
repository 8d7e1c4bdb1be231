#pragma once

#include "solvers/cuda/one_kernel_runner.cuh"
#include "solvers/driver/method_solver.hpp"
#include "solvers/methods/methods.hpp"

// Three files instantiate this, since one would take two minutes to compile.

namespace krylith::detail::cuda {

template <class T, class Method>
std::unique_ptr<InnerSolver<T>> make_inner_solver_of(const InnerProblem<T>& problem) {
  if constexpr (Method::one_kernel) {
    const Method method(problem.options, {problem.A.rows(), problem.A.cols()});
    if (problem.options.one_kernel && OneKernelRunner<T, Method>::suits(method, problem.A, problem.M))
      return std::make_unique<MethodSolver<T, Method, OneKernelRunner<T, Method>>>(problem);
  }
  return std::make_unique<MethodSolver<T, Method, StreamRunner<T, typename Method::State>>>(problem);
}

template <class T>
std::unique_ptr<InnerSolver<T>> make_inner_solver(const InnerProblem<T>& problem) {
  std::unique_ptr<InnerSolver<T>> solver;
  for_each_method<T>([&]<class Method>(std::type_identity<Method>) {
    if (Method::info.name == problem.method.name) solver = make_inner_solver_of<T, Method>(problem);
  });
  return solver;
}

}  // namespace krylith::detail::cuda

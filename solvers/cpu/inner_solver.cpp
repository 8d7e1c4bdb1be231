#include "core/cpu/runner.hpp"
#include "core/instantiate.hpp"
#include "solvers/driver/method_solver.hpp"
#include "solvers/methods/methods.hpp"

namespace krylith::detail::cpu {

template <class T>
std::unique_ptr<InnerSolver<T>> make_inner_solver(const InnerProblem<T>& problem) {
  std::unique_ptr<InnerSolver<T>> solver;
  for_each_method<T>([&]<class Method>(std::type_identity<Method>) {
    if (Method::info.name != problem.method.name) return;
    solver = std::make_unique<MethodSolver<T, Method, Runner<T, typename Method::State>>>(problem);
  });
  return solver;
}

#define KRYLITH_INSTANTIATE(T) \
  template std::unique_ptr<InnerSolver<Native<T>>> make_inner_solver(const InnerProblem<Native<T>>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cpu

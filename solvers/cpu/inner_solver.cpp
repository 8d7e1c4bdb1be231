#include "core/cpu/runner.hpp"
#include "core/instantiate.hpp"
#include "solvers/driver/method_solver.hpp"
#include "solvers/methods/methods.hpp"

namespace krylith::detail::cpu {

template <class T>
std::unique_ptr<Passes<T>> make_passes(const InnerProblem<T>& problem) {
  std::unique_ptr<Passes<T>> passes;
  for_each_method<T>([&]<class Method>(std::type_identity<Method>) {
    if (Method::name != problem.options.solver) return;
    passes = std::make_unique<MethodPasses<T, Method, Runner<T, typename Method::State>>>(problem);
  });
  return passes;
}

#define KRYLITH_INSTANTIATE(T) template std::unique_ptr<Passes<Native<T>>> make_passes(const InnerProblem<Native<T>>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cpu

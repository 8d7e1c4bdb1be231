#include "core/cpu/runner.hpp"
#include "core/instantiate.hpp"
#include "solvers/driver_loop.hpp"
#include "solvers/methods.hpp"

namespace krylith::detail::cpu {

template <class T>
std::unique_ptr<Driver<T>> make_driver(const Problem<T>& problem) {
  std::unique_ptr<Driver<T>> driver;
  for_each_method<T>([&]<class Method>(std::type_identity<Method>) {
    if (Method::name != problem.options.solver) return;
    driver = std::make_unique<DriverLoop<T, Method, Runner<T, typename Method::State>, Runner<T, Check>>>(problem);
  });
  return driver;
}

#define KRYLITH_INSTANTIATE(T) template std::unique_ptr<Driver<Native<T>>> make_driver(const Problem<Native<T>>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cpu

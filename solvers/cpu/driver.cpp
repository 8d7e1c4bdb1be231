#include "core/cpu/runner.hpp"
#include "solvers/driver/driver_loop.hpp"

namespace krylith::detail::cpu {

template <class T, class Inner>
std::unique_ptr<Driver<T>> make_driver(const Problem<T>& problem, InnerSolver<Inner>& solver) {
  return std::make_unique<DriverLoop<T, Inner, Runner<T, Check>>>(problem, solver);
}

#define KRYLITH_INSTANTIATE(T, Inner) \
  template std::unique_ptr<Driver<T>> make_driver(const Problem<T>&, InnerSolver<Inner>&);
KRYLITH_FOR_PRECISIONS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cpu

#include "core/cpu/runner.hpp"
#include "solvers/driver/driver_loop.hpp"

namespace krylith::detail::cpu {

template <class T, class Inner>
std::unique_ptr<Driver<T>> make_driver(const Problem<T>& problem, Passes<Inner>& passes) {
  return std::make_unique<DriverLoop<T, Inner, Runner<T, Check>>>(problem, passes);
}

#define KRYLITH_INSTANTIATE(T, Inner) \
  template std::unique_ptr<Driver<T>> make_driver(const Problem<T>&, Passes<Inner>&);
KRYLITH_FOR_PRECISIONS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cpu

#include "preconditioners/amg/coarsest.hpp"

#include <utility>

#include "core/loops/fill.hpp"

namespace krylith::detail::multigrid {

DenseInverse invert(const Grid& grid) {
  const Executor& exec = grid.executor();
  const std::int64_t n = grid.rows();
  auto from = Array<double>::uninitialized(exec, n * n);
  auto to = Array<double>::uninitialized(exec, n * n);
  auto pivots = Array<Pivot>::uninitialized(exec, n);
  fill_adjacent(exec, from.data(), n * n, 0);
  for_each(exec, n, SpreadRow{grid.matrix().view(), from.data()});
  const std::int64_t band = exec.is_gpu() ? 1 : n;
  for (std::int64_t k = 0; k < n; ++k, std::swap(from, to)) {
    for_each_team(exec, n / band, 32,
                  Eliminate{n, band, k, grid.facts(), grid.rounding(), grid.survey().sign(), from.data(), to.data(),
                            pivots.data()});
  }

  DenseInverse inverse{from, 1, false};
  for (const Pivot& pivot : pivots.to_vector()) {
    inverse.condition = std::max(inverse.condition, pivot.condition);
    inverse.is_singular |= pivot.is_null;
  }
  return inverse;
}

}  // namespace krylith::detail::multigrid

#include "preconditioners/amg/coarsest.hpp"

#include <utility>

#include "core/elementwise.hpp"

namespace krylith::detail::multigrid {

DenseInverse invert(const Grid& grid) {
  const Executor& exec = grid.executor();
  const std::int64_t n = grid.rows();
  auto from = Array<double>::uninitialized(exec, n * (n + 1));
  auto to = Array<double>::uninitialized(exec, from.size());
  auto conditions = Array<double>::uninitialized(exec, n);
  for_each(exec, from.size(), Fill<double>{from.size(), {from.data(), {}}, 0});
  for_each(exec, n, SpreadRow{grid.matrix().view(), grid.facts(), from.data()});
  for (std::int64_t k = 0; k < n; ++k, std::swap(from, to)) {
    for_each_team(exec, n, 32,
                  Eliminate{n, k, grid.facts(), grid.rounding(), grid.survey().sign(), from.data(), to.data(),
                            conditions.data()});
  }
  return {from, n == 0 ? 1 : std::ranges::max(conditions.to_vector())};
}

}  // namespace krylith::detail::multigrid

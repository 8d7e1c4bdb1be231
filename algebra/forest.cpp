#include "algebra/forest.hpp"

#include <utility>

#include "core/loops/fill.hpp"
#include "formats/conversion/entry_loop.hpp"

namespace krylith::detail {

Forest::Forest(const Executor& exec, std::int64_t vertices)
    : roots_(counting(exec, vertices)), factors_(Array<double>::uninitialized(exec, vertices)) {
  fill_adjacent(exec, factors_.data(), vertices, 1);
}

void Forest::join(const CsrPattern32& graph, const Array<double>& ratios) {
  const Executor& exec = graph.executor();
  const std::int64_t n = graph.rows;
  auto hooks = Array<Hook>::uninitialized(exec, n);
  auto parents = Indices::uninitialized(exec, n);
  auto factors = Array<double>::uninitialized(exec, n);
  const auto advance = [&](auto step) {
    step.from = {roots_.data(), factors_.data()};
    step.to = {parents.data(), factors.data()};
    std::swap(roots_, parents);
    std::swap(factors_, factors);
    return reduce(exec, n, step).value > 0;
  };
  for (;;) {
    fill_adjacent(exec, hooks.data(), n, no_hook);
    for_each_entry(graph.offsets, graph.nnz(),
                   OfferHooks{graph.columns.data(), ratios.data(), roots_.data(), hooks.data()});
    if (!advance(TakeHooks{rows_of(graph), ratios.data(), hooks.data(), {}, {}})) return;
    while (advance(JumpToAncestors{})) {
    }
  }
}

}  // namespace krylith::detail

#include "preconditioners/incomplete/colouring.hpp"

#include "algebra/sum.hpp"
#include "core/interruption.hpp"
#include "formats/conversion/tabulate.hpp"

namespace krylith::detail::factor {
namespace {

/// About as many as a colouring has, so that the natural order, which converges better, costs no more.
constexpr int few_levels = 12;

Indices colours_of(const CsrPattern32& graph) {
  const Executor& exec = graph.executor();
  Indices colours = filled(exec, graph.rows, no_colour);
  const auto is_complete = [&](bool by_level) {
    return reduce(exec, graph.rows, TakeColours{rows_of(graph), by_level, few_levels - 1, colours.data()}).value == 0;
  };
  for (int round = 0; round < few_levels; ++round) {
    if (is_complete(/*by_level=*/true)) return colours;
  }
  colours = filled(exec, graph.rows, no_colour);
  while (!is_complete(/*by_level=*/false)) interruption_point();
  return colours;
}

}  // namespace

Colouring colour(const CsrPattern32& nodes, int block_size) {
  const Executor& exec = nodes.executor();
  const auto rows = static_cast<std::int32_t>(nodes.rows * block_size);
  const CsrPattern32 graph = symmetrised(nodes, "a multicolour ordering");
  const std::int64_t most_colours = std::max<std::int64_t>(row_lengths(graph).longest + 1, few_levels);
  const auto [classes, order] =
      stable_sort(tabulated(exec, rows, ClassOfRow{colours_of(graph).data(), block_size}), most_colours * block_size);
  const std::int32_t count = rows == 0 ? 0 : last(classes) + 1;
  return {order, tabulated(exec, count + 1, StartOfClass{classes.data(), rows}).to_vector()};
}

}  // namespace krylith::detail::factor

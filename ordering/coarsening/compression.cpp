#include <cmath>

#include "formats/conversion/tabulate.hpp"
#include "ordering/coarsening/compression_steps.hpp"

namespace krylith::detail::coarsening {

Compression compress(const CsrPattern32& pattern) {
  const Executor& exec = pattern.executor();
  const SortedRows A = rows_of(pattern);
  // AMD's rule, but a row that is not far above the mean belongs to a mesh with many unknowns a node.
  const auto rows = static_cast<double>(std::max<std::int64_t>(A.rows, 1));
  const auto longest =
      static_cast<std::int64_t>(10 * std::max(std::sqrt(rows), static_cast<double>(pattern.nnz()) / rows));
  const Indices leaders =
      tabulated(exec, A.rows, LeaderOfRow{A, tabulated(exec, A.rows, HashOfRow{A}).data(), longest});
  const Indices leaders_before = prefix_sums(tabulated(exec, A.rows, IsLeader{leaders.data()}));
  const Indices first_rows = flagged_places(leaders_before);

  const std::int64_t size = first_rows.size();
  auto weights = Indices::uninitialized(exec, size);
  auto degrees = Indices::uninitialized(exec, size);
  for_each(exec, size, MeasureVertex{A, leaders.data(), first_rows.data(), weights.data(), degrees.data()});
  const Indices offsets = prefix_sums(degrees);
  Graph graph{weights, Indices::uninitialized(exec, 2 * size), Indices::uninitialized(exec, last(offsets))};
  for_each(exec, size,
           ListNeighbours{A, first_rows.data(), leaders_before.data(), offsets.data(), rows_in(graph.bounds),
                          graph.adjacency.data()});
  return {graph, leaders, first_rows};
}

}  // namespace krylith::detail::coarsening

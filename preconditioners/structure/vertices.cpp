#include "preconditioners/structure/vertices.hpp"

#include "formats/conversion/tabulate.hpp"

namespace krylith::detail::structure {

bool has_higher_order_nodes(const Matrix<double>& A, Nodes nodes) {
  constexpr std::int64_t samples = 128;
  constexpr double shortest_rows = 9;  // quadratic triangles have 11.5 entries a row
  if (A.has_hubs || A.mean_length() <= shortest_rows) return false;
  return 2 * reduce_teams(A.executor(), samples, max_lanes, CountContained{rows_of(A.pattern), nodes}).value > samples;
}

std::optional<VertexLevel> find_vertex_level(const Matrix<double>& A, int kinds) {
  const Executor& exec = A.executor();
  const Matrix<double> graph = taken_from(A.values, node_graph(A.pattern, kinds));
  const SortedRows pattern = rows_of(graph.pattern);
  const std::int64_t nodes = graph.rows();
  const Indices is_vertex = tabulated(exec, nodes, IsVertex{pattern});
  const bool is_hierarchical = reduce(exec, 256, VoteOnHierarchy{graph.view(), is_vertex.data()}).value > 0;
  auto parents = Array<Parents>::uninitialized(exec, nodes);
  if (is_hierarchical) {
    for_each(exec, nodes, KeepVertices{graph.view(), is_vertex.data(), parents.data()});
  } else {
    auto containers = Array<Containers>::uninitialized(exec, nodes);
    for_each(exec, nodes, FindContainers{pattern, is_vertex.data(), containers.data()});
    for_each(exec, nodes, FindMidpoints{pattern, containers.data(), parents.data()});
  }

  const Indices numbers = prefix_sums(tabulated(exec, A.rows(), Stays{parents.data(), kinds}));
  const Indices rows = flagged_places(numbers);
  if (rows.size() == 0 || 2 * rows.size() > A.rows()) return std::nullopt;
  const Indices offsets = prefix_sums(tabulated(exec, A.rows(), CountParents{parents.data(), kinds}));
  auto columns = Indices::uninitialized(exec, last(offsets));
  auto weights = Array<float>::uninitialized(exec, columns.size());
  for_each(exec, A.rows(),
           ListParents{parents.data(), kinds, numbers.data(), offsets.data(), columns.data(), weights.data()});
  return VertexLevel{{{A.rows(), rows.size(), offsets, columns}, weights}, rows, is_hierarchical};
}

}  // namespace krylith::detail::structure

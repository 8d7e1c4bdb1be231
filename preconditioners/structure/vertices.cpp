#include "preconditioners/structure/vertices.hpp"

#include "formats/conversion/tabulate.hpp"
#include "preconditioners/split/rows.hpp"

namespace krylith::detail::structure {

bool has_higher_order_nodes(const Matrix<double>& A, Nodes nodes) {
  constexpr double shortest_rows = 9;  // quadratic triangles have 11.5 entries a row
  if (A.has_hubs || static_cast<double>(A.ghosts.sum(A.nnz())) <= shortest_rows * static_cast<double>(A.all_rows()))
    return false;
  const std::int64_t samples = A.share_of(128);
  const CountContained count{rows_of(A.pattern), A.known_rows(), A.ghosts.global_numbers(), nodes};
  return A.ghosts.sum(2 * reduce_teams(A.executor(), samples, max_lanes, count).value - samples) > 0;
}

std::optional<VertexLevel> find_vertex_level(const Matrix<double>& A, int kinds) {
  const Executor& exec = A.executor();
  const Matrix<double> whole = with_whole_nodes(A, kinds);
  const Matrix<double> graph =
      with_ghost_rows(taken_from(A.values, node_graph(whole.pattern, kinds), whole.ghosts.of_nodes(kinds)));
  const Ghosts& ghosts = graph.ghosts;
  const SortedRows pattern = rows_of(graph.pattern);
  const std::int64_t nodes = graph.rows();
  const Indices is_vertex = ghosts.extended(tabulated(exec, nodes, IsVertex{pattern}));
  const bool is_hierarchical =
      ghosts.sum(reduce(exec, graph.share_of(256), VoteOnHierarchy{graph.view(), is_vertex.data()}).value) > 0;
  auto parents = Array<Parents>::uninitialized(exec, nodes);
  if (is_hierarchical) {
    for_each(exec, nodes, KeepVertices{graph.view(), is_vertex.data(), parents.data()});
  } else {
    auto containers = Array<Containers>::uninitialized(exec, graph.cols());
    for_each(exec, graph.cols(), FindContainers{pattern, is_vertex.data(), containers.data()});
    for_each(exec, nodes, FindMidpoints{pattern, containers.data(), parents.data()});
  }

  const Indices numbers = prefix_sums(tabulated(exec, A.rows(), Stays{parents.data(), kinds}));
  const Indices rows = flagged_places(numbers);
  const auto [first, count] = ghosts.before_and_total(rows.size());
  if (count == 0 || 2 * count > A.all_rows()) return std::nullopt;
  const Indices of_nodes =
      ghosts.extended(shifted<std::int32_t>(tabulated(exec, nodes, EveryNth{numbers.data(), kinds}), first));
  const Indices offsets = prefix_sums(tabulated(exec, A.rows(), CountParents{parents.data(), kinds}));
  auto columns = Indices::uninitialized(exec, last(offsets));
  auto weights = Array<float>::uninitialized(exec, columns.size());
  for_each(exec, A.rows(),
           ListParents{parents.data(), kinds, of_nodes.data(), offsets.data(), columns.data(), weights.data()});
  const Matrix<float> P{{A.rows(), count, offsets, columns}, weights};
  return VertexLevel{ghosts.is_split() ? localised(P, Partition(ghosts.ranks(), rows.size())) : P, rows,
                     is_hierarchical};
}

}  // namespace krylith::detail::structure

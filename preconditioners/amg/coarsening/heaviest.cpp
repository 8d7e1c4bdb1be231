#include "algebra/forest.hpp"
#include "preconditioners/amg/coarsening/coarsener.hpp"
#include "preconditioners/amg/coarsening/heaviest_steps.hpp"
#include "preconditioners/vectors.hpp"

namespace krylith::detail::multigrid {

std::optional<Matrix<float>> aggregate_by_heaviest_neighbour(const LevelMatrix& level, bool is_symmetric) {
  const Executor& exec = level.executor();
  const std::int64_t n = level.rows();
  auto neighbours = Indices::uninitialized(exec, n);
  auto links = Array<double>::uninitialized(exec, n);
  for_each_team(
      exec, n, level.matrix().lanes(),
      FindHeaviestNeighbour{level.matrix().view(), level.norms(), is_symmetric, neighbours.data(), links.data()});
  const Indices one_a_row = counting(exec, n + 1);
  Forest forest(exec, n);
  forest.join({n, n, one_a_row, neighbours}, links);

  Indices is_aggregate = filled(exec, n, 0);
  for_each(exec, n, FlagLinkedRoots{forest.roots().data(), links.data(), is_aggregate.data()});
  const Indices numbers = prefix_sums(is_aggregate);
  CsrPattern32 pattern = filtered({n, last(numbers), one_a_row, gathered(numbers, forest.roots())},
                                  gathered(is_aggregate, forest.roots()));
  pattern.sources.reset();
  auto ones = Array<float>::uninitialized(exec, pattern.nnz());
  fill_adjacent(exec, ones.data(), ones.size(), 1);
  return Matrix<float>{pattern, ones};
}

}  // namespace krylith::detail::multigrid

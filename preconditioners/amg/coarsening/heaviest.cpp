#include "preconditioners/amg/coarsening/coarse_rows.hpp"
#include "preconditioners/amg/coarsening/coarsener.hpp"
#include "preconditioners/amg/coarsening/heaviest_steps.hpp"
#include "preconditioners/split/components.hpp"
#include "preconditioners/split/rows.hpp"
#include "preconditioners/vectors.hpp"

namespace krylith::detail::multigrid {

std::optional<Matrix<float>> aggregate_by_heaviest_neighbour(const LevelMatrix& level, bool is_symmetric) {
  const Executor& exec = level.executor();
  const std::int64_t n = level.rows();
  const Matrix<double> A = is_symmetric ? level.matrix() : with_ghost_rows(level.matrix());
  auto neighbours = Indices::uninitialized(exec, n);
  auto links = Array<double>::uninitialized(exec, n);
  for_each_team(exec, n, A.lanes(),
                FindHeaviestNeighbour{A.view(), level.norms(), A.ghosts.global_numbers(), is_symmetric,
                                      neighbours.data(), links.data()});
  const Indices one_a_row = counting(exec, n + 1);
  const Indices all_roots =
      structure::find_components({n, A.cols(), one_a_row, neighbours}, A.ghosts, {links}).roots.slice(0, n);
  const auto [roots, far_roots] =
      A.ghosts.is_split() ? structure::localised(all_roots, A.ghosts.owners()) : structure::LocalIndices{all_roots, {}};

  Indices is_aggregate = filled(exec, n + far_roots.size(), 0);
  for_each(exec, n, FlagLinkedRoots{roots.data(), links.data(), is_aggregate.data()});
  far_roots.merge_back(is_aggregate, [](std::int32_t& own, std::int32_t other) { own |= other; });
  far_roots.fill(is_aggregate);
  const Indices before = prefix_sums(is_aggregate.slice(0, n));
  const CoarseRows coarse(level, last(before));
  const Indices numbers = far_roots.extended(shifted<std::int32_t>(before, coarse.first()));
  CsrPattern32 pattern =
      filtered({n, coarse.total(), one_a_row, gathered(numbers, roots)}, gathered(is_aggregate, roots));
  pattern.sources.reset();
  auto ones = Array<float>::uninitialized(exec, pattern.nnz());
  fill_adjacent(exec, ones.data(), ones.size(), 1);
  return coarse.interpolation({pattern, ones});
}

}  // namespace krylith::detail::multigrid

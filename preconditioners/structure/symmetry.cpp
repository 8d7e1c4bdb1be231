#include "preconditioners/structure/symmetry.hpp"

#include "formats/conversion/entry_loop.hpp"
#include "formats/inspection.hpp"
#include "preconditioners/split/components.hpp"
#include "preconditioners/split/rows.hpp"

namespace krylith::detail::structure {

Asymmetry sample_asymmetry(const Matrix<double>& A, Nodes nodes) {
  const std::int64_t samples = std::min(A.share_of(SampleAsymmetry::samples), 4 * A.nnz());
  return A.ghosts.total(
      reduce(A.executor(), samples, SampleAsymmetry{A.view(), A.known_rows(), A.ghosts.global_numbers(), nodes}));
}

bool is_symmetric(const Matrix<double>& own_rows, double tolerance) {
  const Matrix<double> A = with_ghost_rows(own_rows);
  return !A.ghosts.any(reduce_teams(A.executor(), A.rows(), A.lanes(), CountUnmirrored{A.view(), tolerance}).value > 0);
}

Array<double> symmetrising_scales(const Matrix<double>& own_rows) {
  const Matrix<double> A = with_ghost_rows(own_rows);
  const Executor& exec = A.executor();
  auto diagonal = Array<double>::uninitialized(exec, A.rows());
  for_each_team(exec, A.rows(), A.lanes(), CopyDiagonal<double, Rows<double>>{A.view(), diagonal.data()});
  diagonal = A.ghosts.extended(diagonal);
  std::vector<Array<double>> ratios;
  // A small entry is mostly the rounding of its row, so it only joins what the large ones leave apart.
  for (const double least : {1e-3, 1e-12}) {
    ratios.push_back(Array<double>::uninitialized(exec, A.nnz()));
    for_each_entry(A.pattern.offsets, A.nnz(), MirrorRatios{A.view(), diagonal.data(), least, ratios.back().data()});
  }
  return find_components(A.pattern, A.ghosts, ratios).factors.slice(0, A.rows());
}

Array<double> upwinded_values(const Matrix<double>& own_rows, int kinds, double share) {
  const Matrix<double> A = with_ghost_rows(own_rows, kinds);
  auto values = Array<double>::uninitialized(A.executor(), A.nnz());
  for_each_team(A.executor(), A.rows(), A.lanes(), Upwind{A.view(), kinds, share, values.data()});
  return values;
}

}  // namespace krylith::detail::structure

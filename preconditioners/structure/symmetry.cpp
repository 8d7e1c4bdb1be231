#include "preconditioners/structure/symmetry.hpp"

#include "algebra/forest.hpp"
#include "formats/conversion/entry_loop.hpp"
#include "formats/inspection.hpp"

namespace krylith::detail::structure {

Asymmetry sample_asymmetry(const Matrix<double>& A, Nodes nodes) {
  if (A.nnz() == 0) return {};
  return reduce(A.executor(), std::min<std::int64_t>(SampleAsymmetry::samples, 4 * A.nnz()),
                SampleAsymmetry{A.view(), nodes});
}

bool is_symmetric(const Matrix<double>& A, double tolerance) {
  return reduce_teams(A.executor(), A.rows(), A.lanes(), CountUnmirrored{A.view(), tolerance}).value == 0;
}

Array<double> symmetrising_scales(const Matrix<double>& A) {
  const Executor& exec = A.executor();
  auto diagonal = Array<double>::uninitialized(exec, A.rows());
  for_each_team(exec, A.rows(), A.lanes(), CopyDiagonal<double, Rows<double>>{A.view(), diagonal.data()});
  auto ratios = Array<double>::uninitialized(exec, A.nnz());
  Forest forest(exec, A.rows());
  // A small entry is mostly the rounding of its row, so it only joins what the large ones leave apart.
  for (const double least : {1e-3, 1e-12}) {
    for_each_entry(A.pattern.offsets, A.nnz(), MirrorRatios{A.view(), diagonal.data(), least, ratios.data()});
    forest.join(A.pattern, ratios);
  }
  return forest.factors();
}

Matrix<double> upwinded(const Matrix<double>& A, int kinds, double share) {
  auto values = Array<double>::uninitialized(A.executor(), A.nnz());
  for_each_team(A.executor(), A.rows(), A.lanes(), Upwind{A.view(), kinds, share, values.data()});
  return {A.pattern, values, A.has_hubs};
}

}  // namespace krylith::detail::structure

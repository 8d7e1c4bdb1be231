#include "preconditioners/amg/level_matrix.hpp"

#include <utility>

#include "preconditioners/simple/lanczos.hpp"
#include "preconditioners/split/split_rows.hpp"

namespace krylith::detail::multigrid {

LevelMatrix::LevelMatrix(Matrix<double> A, const double* masses, double rounding)
    : A_(std::move(A)),
      norms_(Array<RowNorms>::uninitialized(executor(), rows())),
      rounding_(rounding),
      all_entries_(A_.ghosts.sum(A_.nnz())) {
  for_each_team(executor(), rows(), A_.lanes(), FindRowNorms<double>{A_.view(), masses, norms_.data()});
  statistics_ = reduce(executor(), rows(), SummariseRows{norms(), rounding_});
  if (statistics_.non_finite.count > 0) statistics_.non_finite.first += ghosts().first();
  statistics_ = ghosts().total(statistics_);
}

double LevelMatrix::largest_eigenvalue() const {
  if (largest_eigenvalue_) return *largest_eigenvalue_;
  auto w = Array<double>::uninitialized(executor(), rows());
  for_each(executor(), rows(),
           FindWeights<double>{norms(), w.data(), rounding_, statistics_.sign(), 1, /*by_l1=*/false});
  const Interval ritz = estimate_eigenvalues(impl(as_operator(A_)), w.data(), 12);
  // The eigenvalues' mean is 1.
  return largest_eigenvalue_.emplace(std::max({ritz.upper, -ritz.lower, 1.0}));
}

}  // namespace krylith::detail::multigrid

#include "preconditioners/amg/grid.hpp"

#include <utility>

#include "formats/sparse_impl.hpp"
#include "preconditioners/simple/lanczos.hpp"

namespace krylith::detail::multigrid {

Grid::Grid(Matrix<double> A, const double* masses, double rounding)
    : A_(std::move(A)), facts_(Array<RowFacts>::uninitialized(executor(), rows())), rounding_(rounding) {
  for_each_team(executor(), rows(), A_.lanes(), GatherFacts{A_.view(), masses, facts_.data()});
  survey_ = reduce(executor(), rows(), SurveyFacts{facts(), rounding_});
}

double Grid::largest_eigenvalue() const {
  if (largest_eigenvalue_) return *largest_eigenvalue_;
  auto w = Array<double>::uninitialized(executor(), rows());
  for_each(executor(), rows(), FindWeights<double>{facts(), w.data(), rounding_, survey_.sign(), 1, /*by_l1=*/false});
  const Interval ritz = estimate_eigenvalues(sparse_impl(csr_around(A_.pattern, A_.values)), w.data(), 12);
  // The eigenvalues' mean is 1.
  return largest_eigenvalue_.emplace(std::max({ritz.upper, -ritz.lower, 1.0}));
}

}  // namespace krylith::detail::multigrid

#include "preconditioners/amg/galerkin/transfer.hpp"

#include <utility>

#include "formats/conversion/moves.hpp"
#include "preconditioners/amg/galerkin/galerkin_steps.hpp"
#include "preconditioners/amg/galerkin/sum_rows.hpp"

namespace krylith::detail::multigrid {
namespace {

Matrix<float> transpose_of(const Matrix<float>& P) {
  CsrPattern32 pattern = transposed(P.pattern);
  const std::optional<Indices> sources = std::exchange(pattern.sources, std::nullopt);
  return {pattern, sources ? gathered(P.values, *sources) : P.values};
}

/// The lanes that walk a row together, as a power of two. Groups of 8 waste fewer lanes on long rows than whole warps.
template <class V>
int shift_for(const Matrix<V>& right) {
  return std::countr_zero<unsigned>(std::min(team_size(right.mean_length(), 1), 8));
}

template <class L, class R>
std::optional<Matrix<double>> product(std::optional<CsrPattern32>& known, const Matrix<L>& left, const Matrix<R>& right,
                                      std::int64_t budget) {
  auto norms = Array<RowNorms>::uninitialized(right.executor(), right.rows());
  for_each_team(right.executor(), right.rows(), right.lanes(), FindRowNorms<R>{right.view(), nullptr, norms.data()});
  return sum_rows(known, left.executor(), {left.rows(), right.cols(), left.mean_length() * right.mean_length()},
                  ProductTerms<L, R>{left.view(), right.view(), norms.data(), shift_for(right)}, budget);
}

}  // namespace

Transfer::Transfer(Matrix<float> P, bool is_classical)
    : P_(std::move(P)), R_(transpose_of(P_)), is_classical_(is_classical) {}

std::int64_t Transfer::bytes() const {
  return bytes_of(P_.pattern) + bytes_of(R_.pattern) + 2 * P_.nnz() * std::int64_t{sizeof(float)} +
         (of_AP_ ? bytes_of(*of_AP_) : 0) + (of_RAP_ ? bytes_of(*of_RAP_) : 0);
}

std::optional<LevelMatrix> Transfer::coarsen(const LevelMatrix& fine, std::int64_t budget) {
  auto sizes = Array<double>::uninitialized(fine.executor(), R_.rows());
  auto masses = Array<double>::uninitialized(fine.executor(), R_.rows());
  for_each_team(fine.executor(), R_.rows(), R_.lanes(),
                RestrictNorms{R_.view(), fine.norms(), sizes.data(), masses.data(), is_classical_});
  const Matrix<double>& A = fine.matrix();
  std::optional<Matrix<double>> coarse;
  // A classical P is so narrow that R A P in one pass has few more terms than two products, and it needs no memory for
  // A P. The wide P of aggregation would multiply the terms by its width.
  if (is_classical_) {
    auto P = Array<NarrowRow>::uninitialized(A.executor(), A.rows());
    for_each(A.executor(), A.rows(), MakeNarrow{P_.view(), P.data()});
    const Extent extent{R_.rows(), R_.rows(), R_.mean_length() * A.mean_length() * P_.mean_length()};
    coarse = sum_rows(of_RAP_, A.executor(), extent,
                      TripleTerms{R_.view(), A.view(), P.data(), sizes.data(), shift_for(A)}, budget);
  } else if (const std::optional<Matrix<double>> AP = product(of_AP_, A, P_, budget)) {
    coarse = product(of_RAP_, R_, *AP, budget);
  }
  if (!coarse) return std::nullopt;
  return LevelMatrix(std::move(*coarse), masses.data(), fine.rounding());
}

}  // namespace krylith::detail::multigrid

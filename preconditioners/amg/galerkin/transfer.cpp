#include "preconditioners/amg/galerkin/transfer.hpp"

#include <utility>

#include "formats/conversion/entry_loop.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/conversion/tabulate.hpp"
#include "preconditioners/amg/galerkin/galerkin_steps.hpp"
#include "preconditioners/amg/galerkin/sum_rows.hpp"
#include "preconditioners/split/rows.hpp"
#include "preconditioners/vectors.hpp"

namespace krylith::detail::multigrid {
namespace {

Matrix<float> transpose_of(const Matrix<float>& P, Interpolation shape) {
  Matrix<float> R = transposed(P);
  R.has_hubs = shape == Interpolation::constant && row_lengths(R.pattern).has_hubs();
  return R;
}

/// The lanes that walk a row together, as a power of two. Groups of 8 waste fewer lanes on long rows than whole warps.
template <class V>
int shift_for(const Matrix<V>& right) {
  return std::countr_zero<unsigned>(std::min(team_size(right.mean_length(), 1), 8));
}

/// With the ghosts of its last factor.
std::optional<Matrix<double>> if_it_fits(std::optional<Matrix<double>> sums, const Ghosts& ghosts,
                                         std::int64_t budget) {
  if (!fits_on_all_ranks(sums, ghosts, budget)) return std::nullopt;
  sums->ghosts = ghosts;
  return sums;
}

template <class L, class R>
std::optional<Matrix<double>> product(std::optional<CsrPattern32>& known, const Matrix<L>& left,
                                      const Matrix<R>& own_rows, std::int64_t budget) {
  const Matrix<R> right = with_rows(own_rows, left.ghosts);
  auto norms = Array<RowNorms>::uninitialized(right.executor(), right.rows());
  for_each_team(right.executor(), right.rows(), right.lanes(), FindRowNorms<R>{right.view(), nullptr, norms.data()});
  return if_it_fits(
      sum_rows(known, left.executor(), {left.rows(), right.cols(), left.mean_length() * right.mean_length()},
               ProductTerms<L, R>{left.view(), right.view(), norms.data(), shift_for(right)}, budget),
      right.ghosts, budget);
}

}  // namespace

Transfer::Transfer(Matrix<float> P, Interpolation shape)
    : P_(std::move(P)), R_(transpose_of(P_, shape)), shape_(shape) {}

/// By sorting, since a hub's row would outgrow any table. The sums are a product, whose kernels balance long rows.
std::optional<Matrix<double>> Transfer::sum_by_aggregates(const Matrix<double>& A, const Matrix<float>& P,
                                                          std::int64_t budget) {
  const Executor& exec = A.executor();
  if (!summation_) {
    const std::int64_t count = R_.rows();
    const Matrix<float> of_rows = A.ghosts.is_split() ? structure::taken_from(R_.values, transposed(R_.pattern)) : P;
    auto rows = Indices::uninitialized(exec, A.nnz());
    auto columns = Indices::uninitialized(exec, A.nnz());
    for_each_entry(A.pattern.offsets, A.nnz(),
                   RenameEntries{A.pattern.columns.data(), of_rows.view(), P.view(), rows.data(), columns.data()});
    const auto [by_column, order] = stable_sort(columns, P.cols() + 1);
    CsrPattern32 terms = grouped_by_row<std::int32_t>(count + 1, P.cols() + 1, gathered(rows, order), by_column, order);
    const std::int32_t kept = element(terms.offsets, count);
    const Indices runs_before =
        prefix_sums(tabulated(exec, kept, StartsRun{row_indices(terms).data(), terms.columns.data()}));
    const Indices starts = flagged_places(runs_before);
    if (starts.size() > budget) return std::nullopt;
    of_RAP_ = {count, P.cols(), gathered(runs_before, terms.offsets.slice(0, count + 1)),
               gathered(terms.columns, starts)};
    Indices offsets = filled(exec, starts.size() + 1, kept);
    copy_bytes(exec, starts.data(), exec, offsets.data(), starts.size() * sizeof(std::int32_t));
    summation_ = ones_on<double>({starts.size(), A.nnz(), offsets, terms.sources->slice(0, kept)});
  }
  auto values = Array<double>::uninitialized(exec, of_RAP_->nnz());
  if (values.size() > 0) impl(*summation_).multiply({.x = {A.values.data()}, .y = {values.data()}});
  return Matrix<double>{*of_RAP_, values};
}

std::int64_t Transfer::bytes() const {
  return bytes_of(P_.pattern) + bytes_of(R_.pattern) + 2 * P_.nnz() * std::int64_t{sizeof(float)} +
         (of_AP_ ? bytes_of(*of_AP_) : 0) + (of_RAP_ ? bytes_of(*of_RAP_) : 0) + (summation_ ? summation_->bytes() : 0);
}

// Over ranks, each fetches the rows that its rows of R reach, and then computes its coarse rows as one process would.
std::optional<Matrix<double>> Transfer::multiply_out(const Matrix<double>& fine, const double* sizes,
                                                     std::int64_t budget) {
  const Executor& exec = fine.executor();
  // A classical P is so narrow that R A P in one pass has few more terms than two products, and it needs no memory for
  // A P. The wide P of aggregation would multiply the terms by its width.
  if (shape_ == Interpolation::wide) {
    const std::optional<Matrix<double>> AP = product(of_AP_, fine, P_, budget);
    return AP ? product(of_RAP_, R_, *AP, budget) : std::nullopt;
  }
  const Matrix<double> A = with_rows(fine, R_.ghosts);
  const Matrix<float> P = with_rows(P_, A.ghosts);
  if (shape_ == Interpolation::constant) return if_it_fits(sum_by_aggregates(A, P, budget), P.ghosts, budget);
  auto narrow = Array<NarrowRow>::uninitialized(exec, P.rows());
  for_each(exec, P.rows(), MakeNarrow{P.view(), narrow.data()});
  const Extent extent{R_.rows(), P.cols(), R_.mean_length() * A.mean_length() * P.mean_length()};
  const TripleTerms terms{R_.view(), A.view(), narrow.data(), sizes, shift_for(A)};
  return if_it_fits(sum_rows(of_RAP_, exec, extent, terms, budget), P.ghosts, budget);
}

std::optional<LevelMatrix> Transfer::coarsen(const LevelMatrix& fine, std::int64_t budget) {
  auto sizes = Array<double>::uninitialized(fine.executor(), R_.rows());
  auto masses = Array<double>::uninitialized(fine.executor(), R_.rows());
  for_each_team(fine.executor(), R_.rows(), R_.lanes(),
                RestrictNorms{R_.view(), fine.norms_with(R_.ghosts).data(), sizes.data(), masses.data(),
                              shape_ != Interpolation::wide});
  std::optional<Matrix<double>> coarse = multiply_out(fine.matrix(), sizes.data(), budget);
  if (!coarse) return std::nullopt;
  coarse->has_hubs = shape_ == Interpolation::constant && row_lengths(coarse->pattern).has_hubs();
  return LevelMatrix(without_unused_ghosts(*coarse), masses.data(), fine.rounding());
}

}  // namespace krylith::detail::multigrid

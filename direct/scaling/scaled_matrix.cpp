#include "direct/scaling/scaled_matrix.hpp"

#include "algebra/forest.hpp"
#include "algebra/sum.hpp"
#include "core/loops/teams.hpp"
#include "direct/analysis/constraints.hpp"
#include "formats/conversion/entry_loop.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/inspection.hpp"

namespace krylith::detail::multifrontal {
namespace {

/// -1 for an entry that has none.
Indices find_mirrors(const CsrPattern32& pattern) {
  Indices mirror = filled(pattern.executor(), pattern.nnz(), -1);
  for_each_entry(pattern.offsets, pattern.nnz(), FindMirrors{rows_of(pattern), mirror.data()});
  return mirror;
}

/// A dense row would keep one lane busy long after all others were done.
int lanes_for(const CsrPattern32& pattern) {
  const RowLengths lengths = row_lengths(pattern);
  const double mean = static_cast<double>(lengths.total) / static_cast<double>(std::max<std::int64_t>(lengths.rows, 1));
  return team_size(std::max(mean, static_cast<double>(lengths.longest) / 256), 4);
}

}  // namespace

template <class W>
ScaledMatrix<W>::ScaledMatrix(const CsrPattern32& A, const std::optional<factor::Permutation>& column_of_row,
                              const std::optional<factor::Scales>& scales)
    : pattern(A),
      mirror(Indices::uninitialized(A.executor(), 0)),
      values(Array<W>::uninitialized(A.executor(), 0)),
      row_scales(Array<double>::uninitialized(A.executor(), A.rows)),
      column_scales(Array<double>::uninitialized(A.executor(), A.rows)),
      keeps_scales_(scales.has_value()) {
  const Executor& exec = A.executor();
  if (column_of_row) {
    columns = Indices::from_vector(exec, *column_of_row);
    pattern.columns = gathered(Indices::from_vector(exec, factor::inverse(*column_of_row)), A.columns);
    pattern = sorted_by_column(pattern, row_indices(A));
    sources_ = std::exchange(pattern.sources, std::nullopt);
  }
  if (scales) {
    row_scales = Array<double>::from_vector(exec, scales->of_rows);
    column_scales = Array<double>::from_vector(exec, scales->of_columns);
    if (columns) column_scales = gathered(column_scales, *columns);
  }
  mirror = find_mirrors(pattern);
  if (reduce(exec, mirror.size(), FindOutOfRange<std::int32_t>{mirror.data(), mirror.size()}).count > 0) {
    const CsrPattern32 own = std::exchange(pattern, symmetrised(pattern, "direct"));
    places_ = Indices::uninitialized(exec, pattern.nnz());
    for_each_entry(pattern.offsets, pattern.nnz(), FindEntries{rows_of(own), pattern.columns.data(), places_->data()});
    mirror = find_mirrors(pattern);
  }
  if (exec.is_gpu()) lanes_ = lanes_for(pattern);
}

template <class W>
Flagged ScaledMatrix<W>::take_values(Array<W> of_A, bool equilibrates, double rounding) {
  const Executor& exec = executor();
  const std::int64_t n = pattern.rows;
  values = of_A;
  if (sources_ || places_) {
    values = Array<W>::uninitialized(exec, pattern.nnz());
    for_each(exec, values.size(),
             TakeOrZero<W>{of_A.data(), sources_ ? sources_->data() : nullptr, places_ ? places_->data() : nullptr,
                           values.data()});
  }

  auto sizes = Array<RowSizes>::uninitialized(exec, n);
  auto singletons = Indices::uninitialized(exec, n);
  const RowFindings found = reduce_teams(exec, n, lanes(), MeasureRows<W>{view(), sizes.data(), singletons.data()});
  if (found.non_finite.count > 0) return found.non_finite;
  couplings.reset();
  if (found.singletons > 0) {
    auto split_off = Array<W>::uninitialized(exec, values.size());
    if (reduce_teams(exec, n, lanes(), SplitOffCouplings<W>{view(), singletons.data(), split_off.data()}).value > 0)
      couplings = split_off;
  }

  if (std::exchange(has_scaled_rows, false))
    copy_bytes(exec, column_scales.data(), exec, row_scales.data(), n * sizeof(double));
  if (!scale_symmetrically({view(), sizes.data(), nullptr, rounding}, equilibrates)) {
    const bool is_worth_trying =
        may_have_scaled_rows_ && equilibrates && !columns && 10 * asymmetry.unmirrored < asymmetry.nonzeros;
    has_scaled_rows = is_worth_trying && undo_row_scaling(sizes.data(), rounding);
    if (has_scaled_rows) return {};
    may_have_scaled_rows_ = false;
    find_scales(sizes.data(), equilibrates);
  }
  apply_scales();
  return {};
}

/// Finds the scales and returns true, unless the matrix is general.
template <class W>
bool ScaledMatrix<W>::scale_symmetrically(const MeasureAsymmetry<W>& measure, bool equilibrates) {
  symmetry = find_symmetry(measure);
  if (symmetry == Symmetry::general) return false;
  find_scales(measure.sizes, equilibrates);
  // What looked like rounding beside a row's largest entry may matter once that is scaled down.
  if (equilibrates && asymmetry.inexact > 0)
    symmetry = find_symmetry({view(), nullptr, row_scales.data(), 8 * measure.rounding});
  return symmetry != Symmetry::general;
}

/// Equations in different units, or a negated divergence, would otherwise cost twice the memory and work.
template <class W>
bool ScaledMatrix<W>::undo_row_scaling(const RowSizes* sizes, double rounding) {
  const Executor& exec = executor();
  const std::int64_t n = pattern.rows;
  Forest forest(exec, n);
  auto ratios = Array<double>::uninitialized(exec, values.size());
  // A small entry is mostly the rounding of its row, so it only joins what the large ones leave apart.
  for (const double least : {1e-2, 1e-9}) {
    for_each_entry(pattern.offsets, pattern.nnz(), RatiosToMirrors<W>{view(), sizes, least, ratios.data()});
    forest.join(pattern, ratios);
  }
  const double* const factors = forest.factors().data();
  auto other_values = Array<W>::uninitialized(exec, values.size());
  if (!reduce_teams(exec, n, lanes(), ScaleRows<W>{view(), factors, other_values.data()}).is_of_units()) return false;

  const Asymmetry before = asymmetry;
  std::swap(values, other_values);
  auto new_sizes = Array<RowSizes>::uninitialized(exec, n);
  const RowFindings found =
      reduce_teams(exec, n, lanes(), MeasureRows<W>{view(), new_sizes.data(), Indices::uninitialized(exec, n).data()});
  const MeasureAsymmetry<W> measure{view(), new_sizes.data(), nullptr, rounding, /*by_each_row=*/true};
  if (found.non_finite.count > 0 || !scale_symmetrically(measure, /*equilibrates=*/true)) {
    values = other_values;
    asymmetry = before;
    return false;
  }
  apply_scales();
  for_each(exec, n, MultiplyScales{column_scales.data(), factors, row_scales.data()});
  return true;
}

template <class W>
void ScaledMatrix<W>::apply_scales() {
  rows = reduce_teams(executor(), pattern.rows, lanes(),
                      ApplyScales<W>{view(), row_scales.data(), column_scales.data(), weak_diagonal});
}

template <class W>
Symmetry ScaledMatrix<W>::find_symmetry(const MeasureAsymmetry<W>& measure) {
  if (columns) return Symmetry::general;
  asymmetry = reduce_teams(executor(), pattern.rows, lanes(), measure);
  if (is_complex<W> && asymmetry.unhermitian == 0) return Symmetry::hermitian;
  return asymmetry.unsymmetric == 0 ? Symmetry::symmetric : Symmetry::general;
}

template <class W>
void ScaledMatrix<W>::find_scales(const RowSizes* sizes, bool equilibrates) {
  if (!equilibrates) {
    for (Array<double>* scales : {&row_scales, &column_scales})
      fill_adjacent(executor(), scales->data(), pattern.rows, 1);
    return;
  }
  const bool is_general = symmetry == Symmetry::general;
  if (!keeps_scales_)
    reduce_teams(executor(), pattern.rows, lanes(),
                 GuessScales<W>{view(), sizes, is_general, row_scales.data(), column_scales.data()});
  constexpr int most_sweeps = 16;  // each halves the exponents that are left
  auto of_rows = Array<double>::uninitialized(executor(), pattern.rows);
  auto of_columns = Array<double>::uninitialized(executor(), pattern.rows);
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    const Equilibrate<W> body{view(),         is_general,       row_scales.data(), column_scales.data(),
                              of_rows.data(), of_columns.data()};
    if (reduce_teams(executor(), pattern.rows, lanes(), body).value == 0) return;
    std::swap(row_scales, of_rows);
    std::swap(column_scales, of_columns);
  }
}

template <class W>
Array<float> ScaledMatrix<W>::coupling_sizes() const {
  auto sizes = Array<float>::uninitialized(executor(), values.size());
  for_each(executor(), sizes.size(), MeasureCouplings<W>{view(), sizes.data()});
  return on_host(sizes);
}

#define KRYLITH_INSTANTIATE(W) template class ScaledMatrix<W>;
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::multifrontal

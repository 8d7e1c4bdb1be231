#include "direct/inverse.hpp"

#include <fmt/format.h>

#include "core/loops/loops.hpp"
#include "core/memory/host_capacity.hpp"
#include "direct/analysis/constraints.hpp"
#include "direct/analysis/pivot_search.hpp"
#include "direct/assessment.hpp"
#include "krylith/error.hpp"
#include "ordering/matching.hpp"
#include "ordering/ordering.hpp"

namespace krylith::detail::multifrontal {

template <class W>
Inverse<W>::Inverse(Source<W> source, const FactorOptions& options, const factor::Limits& limits, bool in_float)
    : source_(std::move(source)), options_(options), in_float_(in_float) {
  set_up(limits);
}

template <class W>
void Inverse<W>::refresh() {
  if (!std::exchange(is_complete_, false)) return set_up({});
  const Symmetry before = B_->symmetry;
  take_values();
  // New values may have mended what made A singular, under another matching.
  const auto is_plainly_singular = [&] {
    return summary_.is_singular && (!options_.matching || (!is_matched_ && !has_doubtful_scales()));
  };
  const bool still_suits = B_->symmetry == before && unmatched_.count == 0 && factorise() &&
                           (pivots_.replaced == 0 || is_plainly_singular());
  still_suits ? conclude() : set_up({});
}

template <class W>
void Inverse<W>::set_up(const factor::Limits& limits) {
  unmatched_ = {};
  is_matched_ = false;
  scale();
  // With a symmetric pattern, zero diagonals are those of constraints, and exchanging columns would only add fill.
  if (B_->rows.without_diagonal > 0 && 10 * B_->asymmetry.unmirrored > B_->asymmetry.nonzeros) match();
  factorise_stably(limits);
  // A pivot may have been negligible only for want of better scales.
  if (summary_.is_singular && (B_->symmetry == Symmetry::general || has_doubtful_scales()) && match())
    factorise_stably(limits);
  graph_.reset();
  least_fill_ = {};
  tree_.reset();
}

template <class W>
void Inverse<W>::factorise_stably(const factor::Limits& limits) {
  analyse_anew(limits);
  bool is_stable = factorise();
  if (!is_stable && B_->symmetry == Symmetry::general && match()) {
    analyse_anew(limits);
    is_stable = factorise();
  }
  // Behind all that they constrain, the multipliers of a definite problem are safe (Bridson, 2007).
  if (!is_stable && B_->symmetry != Symmetry::general && B_->rows.weak > 0) {
    postpone_constraints(Behind::all, limits);
    is_stable = factorise();
  }
  if (!is_stable) {
    search_pivots(limits);
    factorise();
  }
  conclude();
}

/// A strong diagonal fixes the scales. Without one, equilibration may settle on very uneven ones.
template <class W>
bool Inverse<W>::has_doubtful_scales() const {
  if (B_->rows.weak == 0) return false;
  const auto [least, most] =
      std::ranges::minmax((B_->has_scaled_rows ? B_->column_scales : B_->row_scales).to_vector());
  return most > 1e6 * least;
}

template <class W>
void Inverse<W>::scale(const std::optional<Permutation>& columns, const std::optional<factor::Scales>& scales) {
  is_complete_ = false;
  factors_.reset();
  B_.emplace(source_.pattern, columns, scales);
  graph_ = on_host(B_->pattern);
  take_values();
}

template <class W>
void Inverse<W>::take_values() {
  const Array<W> values = source_.values();
  norm_ = reduce(values.executor(), values.size(), MeasureScaled<W>{values.data()}).value();
  const Flagged faults = B_->take_values(values, options_.equilibration, source_.rounding);
  if (faults.count > 0) factor::refuse_non_finite("direct", faults.first);
}

template <class W>
bool Inverse<W>::match() {
  if (!options_.matching || std::exchange(is_matched_, true)) return false;
  const std::vector<std::int32_t> offsets = source_.pattern.offsets.to_vector();
  const auto sizes = factor::magnitudes(factor::HostRows<W>{
      {{offsets.begin(), offsets.end()}, source_.pattern.columns.to_vector()}, source_.values().to_vector()});
  factor::Scales scales(sizes.rows());
  factor::equilibrate(sizes, scales);
  factor::Matching matching = factor::match(sizes, scales);
  unmatched_ = matching.unmatched;
  if (B_->symmetry == Symmetry::general) {
    scale(matching.column_of_row, matching.scales);
    return true;
  }
  // The geometric mean keeps the symmetry, and still leaves no entry above 1 (Duff and Pralet, 2005).
  const std::vector<double> of_rows = B_->row_scales.to_vector();
  const std::vector<double> of_columns = B_->column_scales.to_vector();
  for (std::int32_t i = 0; i < sizes.rows(); ++i) {
    const double unit = std::abs(of_columns[i] / of_rows[i]);  // 1 unless A's rows are scaled
    scales.of_rows[i] = scales.of_columns[i] =
        std::sqrt(unit * matching.scales.of_rows[i]) * std::sqrt(matching.scales.of_columns[i]);
  }
  scale(std::nullopt, scales);
  return true;
}

template <class W>
void Inverse<W>::analyse_anew(const factor::Limits& limits) {
  const auto n = static_cast<double>(graph_->rows);
  // The estimate is needless if even dense factors would do.
  const double most = limits.estimated / sides_of(B_->symmetry);
  if (n * n * n / 6 > most && factor::estimate(B_->pattern).multiplications > most) throw factor::Abandoned{};
  least_fill_ = factor::order(B_->pattern, *graph_, options_.ordering);
  // A general matrix with a whole diagonal is often stable as it is, and if not a matching serves it better.
  const bool has_constraints = (B_->symmetry == Symmetry::general ? B_->rows.without_diagonal : B_->rows.weak) > 0;
  has_constraints ? postpone_constraints(Behind::half, limits) : analyse({least_fill_}, limits);
}

template <class W>
void Inverse<W>::postpone_constraints(Behind behind, const factor::Limits& limits) {
  analyse(multifrontal::postpone_constraints(*graph_, B_->coupling_sizes().data(), least_fill_, behind), limits);
}

template <class W>
void Inverse<W>::analyse(const EliminationOrder& order, const factor::Limits& limits) {
  factors_.reset();
  const int sides = sides_of(B_->symmetry);
  // Beyond this, even counting the entries would take long, and no GPU holds them.
  const double hopeless = std::max(host_capacity(), 3e11);
  tree_ = assembly_tree(*graph_, order, B_->executor().is_gpu(), [&](const Cost& cost) {
    if (sides * cost.multiplications > limits.multiplications) throw factor::Abandoned{};
    if (const double bytes = sides * cost.entries * sizeof(W); bytes > 2 * hopeless)
      throw OutOfMemory(fmt::format("the factorisation needs over {:.3g} GB of memory", 1e-9 * bytes));
  });
  cost_ = tree_->cost;
  factors_ = NumericalFactors<W>::make(*tree_, *B_, 1e9 * options_.memory_limit.value_or(HUGE_VAL), in_float_);
}

template <class W>
void Inverse<W>::search_pivots(const factor::Limits& limits) {
  factors_.reset();
  const CsrPattern32 graph = *graph_;
  const Indices mirror = on_host(B_->mirror);
  Array<W> values = on_host(B_->values);
  const PivotSequence pivots =
      multifrontal::search_pivots<W>({graph.offsets.data(), graph.columns.data(), mirror.data(), values.data()}, *tree_,
                                     16 * epsilon<W> * B_->rows.largest, graph.executor());

  const auto n = static_cast<std::int32_t>(graph.rows);
  const Permutation columns = B_->columns ? B_->columns->to_vector() : factor::unpermuted(n);
  const std::vector<double> column_scales = B_->column_scales.to_vector();
  Permutation column_of_row(n);
  factor::Scales scales(n);
  scales.of_rows = B_->row_scales.to_vector();
  for (std::int32_t p = 0; p < n; ++p) {
    scales.of_rows[p] = std::abs(scales.of_rows[p]);
    column_of_row[pivots.rows[p]] = columns[pivots.columns[p]];
    scales.of_columns[columns[p]] = column_scales[p];
  }
  scale(column_of_row, scales);
  analyse({pivots.rows}, limits);
}

template <class W>
bool Inverse<W>::factorise() {
  interruption_point();
  pivots_ = factors_->factorise(*B_, pivot_threshold(), /*replaces_small=*/false);
  return Assessment<W>(*B_, *factors_, pivots_).is_stable(source_.rounding);
}

template <class W>
void Inverse<W>::conclude() {
  // Dividing by such a pivot would swamp x with a null vector.
  if (Assessment<W>(*B_, *factors_, pivots_).has_null_pivots())
    pivots_ = factors_->factorise(*B_, pivot_threshold(), /*replaces_small=*/true);
  Assessment<W> assessment(*B_, *factors_, pivots_);
  summary_ = assessment.summary(cost_, unmatched_.count > 0);
  suits_cg_ = assessment.is_definite() && !B_->couplings && !B_->has_scaled_rows;
  const std::int64_t n = B_->pattern.rows;
  condition_ = n == 0 ? 1 : static_cast<double>(norm_ * assessment.norm_of_inverse() / n);
  if (unmatched_.count > 0 || (pivots_.replaced > 0 && summary_.is_singular)) condition_ = HUGE_VAL;
  is_complete_ = true;
}

template <class W>
NumericalFactors<W>& Inverse<W>::present() {
  if (!is_complete_) throw InvalidArgument("the direct solver has no factors, as its last refresh failed; refresh it");
  return *factors_;
}

template <class W>
Transformation<W> Inverse<W>::transformation() const {
  MatrixView<W> couplings = B_->view();
  couplings.values = B_->couplings ? const_cast<W*>(B_->couplings->data()) : nullptr;
  return {couplings,
          B_->columns ? B_->columns->data() : nullptr,
          B_->row_scales.data(),
          B_->column_scales.data(),
          factors_->positions(),
          B_->symmetry == Symmetry::hermitian};
}

#define KRYLITH_INSTANTIATE(W) template class Inverse<W>;
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::multifrontal

#include "direct/inverse.hpp"

#include <fmt/format.h>

#include "core/loops/fill.hpp"
#include "core/loops/teams.hpp"
#include "core/memory/host_capacity.hpp"
#include "direct/analysis/constraints.hpp"
#include "direct/analysis/pivot_search.hpp"
#include "krylith/error.hpp"
#include "ordering/ordering.hpp"

namespace krylith::detail::multifrontal {
namespace {

bool is_odd(Permutation permutation) {
  bool odd = false;
  for (std::int32_t p = 0; p < std::ssize(permutation); ++p) {
    for (; permutation[p] != p; odd = !odd) std::swap(permutation[p], permutation[permutation[p]]);
  }
  return odd;
}

}  // namespace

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
  const bool still_suits =
      B_->symmetry == before && unmatched_.count == 0 && factorise() && (pivots_.replaced == 0 || !B_->columns);
  still_suits ? summarise() : set_up({});
}

template <class W>
void Inverse<W>::set_up(const factor::Limits& limits) {
  factors_.reset();
  unmatched_ = {};
  scale(std::nullopt);
  // With a symmetric pattern, zero diagonals are those of constraints, and exchanging columns would only add fill.
  const bool may_match = options_.matching && !source_.is_quasi_definite;
  const bool matches_first =
      may_match && B_->rows.without_diagonal > 0 && 10 * B_->asymmetry.unmirrored > B_->asymmetry.nonzeros;
  if (matches_first) scale(match());
  analyse_anew(limits);
  bool is_stable = factorise();
  // A pivot may have been negligible only for want of better scales.
  const bool is_doubted = !is_stable || (pivots_.replaced > 0 && B_->symmetry == Symmetry::general);
  if (is_doubted && may_match && !matches_first && B_->symmetry == Symmetry::general) {
    scale(match());
    analyse_anew(limits);
    is_stable = factorise();
  }
  // Behind all that they constrain, the multipliers of a definite problem are safe (Bridson, 2007).
  if (!is_stable && B_->symmetry != Symmetry::general && B_->rows.weak > 0) {
    postpone_constraints(1, limits);
    is_stable = factorise();
  }
  if (!is_stable) {
    search_pivots(limits);
    factorise();
  }
  graph_.reset();
  least_fill_ = {};
  tree_.reset();
  summarise();
}

template <class W>
void Inverse<W>::scale(const std::optional<factor::Matching>& matching) {
  factors_.reset();
  B_.emplace(source_.pattern, matching);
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
factor::Matching Inverse<W>::match() {
  const std::vector<std::int32_t> offsets = source_.pattern.offsets.to_vector();
  const auto sizes = factor::magnitudes(factor::HostRows<W>{
      {{offsets.begin(), offsets.end()}, source_.pattern.columns.to_vector()}, source_.values().to_vector()});
  factor::Scales scales(sizes.rows());
  factor::equilibrate(sizes, scales);
  factor::Matching matching = factor::match(sizes, scales);
  unmatched_ = matching.unmatched;
  return matching;
}

template <class W>
void Inverse<W>::analyse_anew(const factor::Limits& limits) {
  const auto n = static_cast<double>(graph_->rows);
  // The estimate may be several times too high, and is needless if even dense factors would do.
  const double beyond_doubt = 8 * limits.multiplications / sides_of(B_->symmetry);
  if (n * n * n / 6 > beyond_doubt && factor::estimate(*graph_).multiplications > beyond_doubt)
    throw factor::Abandoned{};
  least_fill_ = factor::order(B_->pattern, *graph_, options_.ordering);
  B_->rows.weak > 0 ? postpone_constraints(0.5, limits) : analyse({least_fill_}, limits);
}

template <class W>
void Inverse<W>::postpone_constraints(double share, const factor::Limits& limits) {
  analyse(multifrontal::postpone_constraints(*graph_, B_->coupling_sizes().data(), least_fill_, share), limits);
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
  factor::Matching matching{Permutation(n), {}, factor::Scales(n)};
  matching.scales.of_rows = B_->row_scales.to_vector();
  for (std::int32_t p = 0; p < n; ++p) {
    matching.column_of_row[pivots.rows[p]] = columns[pivots.columns[p]];
    matching.scales.of_columns[columns[p]] = column_scales[p];
  }
  scale(matching);
  analyse({pivots.rows}, limits);
}

template <class W>
bool Inverse<W>::factorise() {
  interruption_point();
  pivots_ = factors_->factorise(*B_, options_.pivot_threshold.value_or(0.02));
  if (source_.is_quasi_definite || is_definite()) return true;

  const Executor& exec = B_->executor();
  const std::int64_t n = B_->pattern.rows;
  reduce_teams(exec, n, B_->lanes(), LoadProbe<W>{B_->view(), factors_->positions(), factors_->right_hand_side(1)});
  const W* const x = factors_->solve(1, /*is_transposed=*/false, nullptr);
  const auto [error, residual] =
      reduce_teams(exec, n, B_->lanes(), CheckProbe<W>{B_->view(), factors_->positions(), x});
  // Either refinement gains several digits a step, or no other pivots would do better.
  const double attainable = factors_->is_in_float() ? 1e-4 : std::max(1e-12, 4 * source_.rounding);
  return error < 1e-5 || (std::isfinite(error) && residual < attainable * (1 + std::min(error, 1e3)));
}

template <class W>
bool Inverse<W>::is_definite() const {
  const bool has_real_pivots = B_->symmetry == (is_complex<W> ? Symmetry::hermitian : Symmetry::symmetric);
  return has_real_pivots && pivots_.replaced == 0 && std::isfinite(pivots_.logarithm) &&
         (pivots_.negative == 0 || pivots_.negative == B_->pattern.rows);
}

/// By two steps of inverse iteration.
template <class W>
bool Inverse<W>::has_null_vector() {
  const Executor& exec = B_->executor();
  const std::int64_t n = B_->pattern.rows;
  auto ones = Array<double>::uninitialized(exec, n);
  fill_adjacent(exec, ones.data(), n, 1);
  const W* x = nullptr;
  std::array<long double, 2> norms{};
  for (long double& norm : norms) {
    for_each(exec, n,
             LoadEstimate<W>{ones.data(), factors_->positions(), x, factors_->right_hand_side(1),
                             B_->symmetry != Symmetry::hermitian});
    x = factors_->solve(1, /*is_transposed=*/x != nullptr, nullptr);
    norm = reduce(exec, n, MeasureScaled<W>{x}).value();
  }
  return !(norms[1] * B_->rows.largest * epsilon<W> < norms[0]);
}

template <class W>
void Inverse<W>::summarise() {
  const Executor& exec = B_->executor();
  const std::int64_t n = B_->pattern.rows;
  const int sides = sides_of(B_->symmetry);
  const bool has_small_null_pivots =
      pivots_.small > 0 && !source_.is_quasi_definite && !factors_->is_in_float() && has_null_vector();
  summary_ = {.method = sides == 2      ? "lu"
                        : is_definite() ? "cholesky"
                                        : "ldl",
              .entries = sides * std::llround(cost_.entries) - (sides - 1) * n,
              .operations = 2 * sides * cost_.multiplications,
              .bytes = factors_->bytes(),
              .in_float = factors_->is_in_float(),
              .on_host = factors_->executor() != exec,
              .is_singular = pivots_.replaced > 0 || has_small_null_pivots || unmatched_.count > 0};
  if (B_->symmetry == (is_complex<W> ? Symmetry::hermitian : Symmetry::symmetric)) {
    const std::int64_t zero = pivots_.replaced + (has_small_null_pivots ? pivots_.small : 0);
    const std::int64_t negative = pivots_.negative - (has_small_null_pivots ? pivots_.small_and_negative : 0);
    summary_.inertia = {n - negative - zero, negative, zero};
  }

  const double sign = B_->columns && is_odd(B_->columns->to_vector()) ? -1 : 1;
  const bool is_real = !is_complex<W> || B_->symmetry == Symmetry::hermitian;
  summary_.sign = is_real ? (pivots_.negative % 2 == 0 ? sign : -sign) : sign * std::polar(1.0, pivots_.angle);
  summary_.log_determinant = pivots_.logarithm;
  for (const Array<double>& scales : {B_->row_scales, B_->column_scales})
    summary_.log_determinant -= reduce(exec, n, MeasurePivots<double>{scales.data(), 0}).logarithm;
  if (summary_.is_singular) {
    summary_.sign = 0;
    summary_.log_determinant = -HUGE_VAL;
  }

  const std::int32_t* const positions = factors_->positions();
  for_each(exec, n, LoadEstimate<W>{B_->row_scales.data(), positions, nullptr, factors_->right_hand_side(1)});
  const W* const x = factors_->solve(1, /*is_transposed=*/false, nullptr);
  const long double of_inverse = reduce(exec, n, MeasureScaled<W>{x, B_->column_scales.data(), positions}).value();
  condition_ = n == 0 ? 1 : static_cast<double>(norm_ * of_inverse / n);
  if (unmatched_.count > 0 || (pivots_.replaced > 0 && !source_.is_quasi_definite)) condition_ = HUGE_VAL;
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

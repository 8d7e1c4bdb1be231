#include "direct/assessment.hpp"

#include "core/loops/fill.hpp"
#include "core/loops/teams.hpp"
#include "direct/solve_steps.hpp"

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
bool Assessment<W>::is_definite() const {
  return has_real_pivots() && pivots_.replaced == 0 && std::isfinite(pivots_.logarithm) &&
         (pivots_.negative == 0 || pivots_.negative == n_);
}

template <class W>
bool Assessment<W>::is_stable(double rounding) {
  if (is_definite()) return true;
  const Executor& exec = B_.executor();
  reduce_teams(exec, n_, B_.lanes(), LoadProbe<W>{B_.view(), factors_.positions(), factors_.right_hand_side(1)});
  const W* const x = factors_.solve(1, /*is_transposed=*/false, nullptr);
  const auto [error, residual] = reduce_teams(exec, n_, B_.lanes(), CheckProbe<W>{B_.view(), factors_.positions(), x});
  const double attainable = factors_.is_in_float() ? 1e-4 : std::max(1e-12, 4 * rounding);
  return error < 1e-5 || (std::isfinite(error) && residual < attainable * (1 + std::min(error, 1e3)));
}

template <class W>
double Assessment<W>::least_condition() {
  const Executor& exec = B_.executor();
  auto ones = Array<double>::uninitialized(exec, n_);
  fill_adjacent(exec, ones.data(), n_, 1);
  const W* x = nullptr;
  std::array<long double, 2> norms{};
  for (long double& norm : norms) {
    for_each(exec, n_,
             LoadEstimate<W>{ones.data(), factors_.positions(), x, factors_.right_hand_side(1),
                             B_.symmetry != Symmetry::hermitian});
    x = factors_.solve(1, /*is_transposed=*/x != nullptr, nullptr);
    norm = reduce(exec, n_, MeasureScaled<W>{x}).value();
  }
  const double condition = n_ == 0 ? 1 : B_.rows.largest * static_cast<double>(norms[1] / norms[0]);
  return std::isnan(condition) ? HUGE_VAL : condition;
}

template <class W>
bool Assessment<W>::has_null_pivots() {
  return !factors_.is_in_float() && pivots_.small > 0 && least_condition() * epsilon<W> > 1;
}

template <class W>
FactorSummary Assessment<W>::summary(const Cost& cost, bool is_structurally_singular) {
  const int sides = sides_of(B_.symmetry);
  FactorSummary summary{.method = sides == 2      ? "lu"
                                  : is_definite() ? "cholesky"
                                                  : "ldl",
                        .entries = sides * std::llround(cost.entries) - (sides - 1) * n_,
                        .operations = 2 * sides * cost.multiplications,
                        .bytes = factors_.bytes(),
                        .in_float = factors_.is_in_float(),
                        .on_host = factors_.executor() != B_.executor(),
                        .is_singular = is_structurally_singular};
  // An eigenvalue that is lost in float's rounding may have either sign, or none.
  if (summary.in_float && (pivots_.replaced > 0 || least_condition() * epsilon<float> > 0.1)) {
    summary.sign = summary.log_determinant = std::numeric_limits<double>::quiet_NaN();
    return summary;
  }

  summary.is_singular |= pivots_.replaced > 0;
  if (has_real_pivots() && !B_.has_scaled_rows)
    summary.inertia = {n_ - pivots_.negative - pivots_.replaced, pivots_.negative, pivots_.replaced};
  if (summary.is_singular) {
    summary.sign = 0;
    summary.log_determinant = -HUGE_VAL;
    return summary;
  }
  double sign = B_.columns && is_odd(B_.columns->to_vector()) ? -1 : 1;
  summary.log_determinant = pivots_.logarithm;
  for (const Array<double>& scales : {B_.row_scales, B_.column_scales}) {
    const Pivots of_scales = reduce(B_.executor(), n_, MeasurePivots<double>{scales.data()});
    summary.log_determinant -= of_scales.logarithm;
    if (of_scales.negative % 2 == 1) sign = -sign;
  }
  const bool is_real = !is_complex<W> || has_real_pivots();
  summary.sign = is_real ? (pivots_.negative % 2 == 0 ? sign : -sign) : sign * std::polar(1.0, pivots_.angle);
  return summary;
}

template <class W>
long double Assessment<W>::norm_of_inverse() {
  const std::int32_t* const positions = factors_.positions();
  for_each(B_.executor(), n_, LoadEstimate<W>{B_.row_scales.data(), positions, nullptr, factors_.right_hand_side(1)});
  const W* const x = factors_.solve(1, /*is_transposed=*/false, nullptr);
  return reduce(B_.executor(), n_, MeasureScaled<W>{x, B_.column_scales.data(), positions}).value();
}

#define KRYLITH_INSTANTIATE(W) template class Assessment<W>;
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::multifrontal

#include "solvers/recheck.hpp"

#include <algorithm>
#include <cmath>

#include "core/instantiate.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {

template <Scalar T>
void Recheck<T>::if_ill_conditioned(Outcomes& outcomes, const Dense<T>& b, const Dense<T>& x) {
  bool has_doubt = false;
  for (std::int64_t j = 0; j < outcomes.cols(); ++j) has_doubt |= is_in_doubt(outcomes[j], outcomes[j].condition);
  if (!impl(A_).share().any(has_doubt)) return;
  if (!autopsy_ || autopsy_->ran_out_of_memory()) autopsy_.emplace(A_);
  always(outcomes, b, x, *autopsy_);
}

template <Scalar T>
void Recheck<T>::always(Outcomes& outcomes, const Dense<T>& b, const Dense<T>& x, const Autopsy<T>& autopsy) const {
  for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
    Outcome& outcome = outcomes[j];
    if (!is_in_doubt(outcome, HUGE_VAL)) continue;
    if (autopsy.ran_out_of_memory()) throw OutOfMemory("there is too little memory to check an ill-conditioned solve");
    if (!is_in_doubt(outcome, autopsy.cancellation(outcome, x.column(j)))) continue;
    const long double residual = autopsy.exact_residual(b.column(j), x.column(j));
    if (residual <= threshold(outcome)) continue;
    outcome.status = Status::stagnated;
    outcome.relative_residual = static_cast<double>(residual / outcome.norm_of_b);
    if (!outcome.history.empty()) outcome.history.back() = outcome.relative_residual;
  }
}

template <Scalar T>
long double Recheck<T>::threshold(const Outcome& outcome) const {
  return std::max<long double>(options_.rtol.value_or(0) * outcome.norm_of_b, options_.atol);
}

/// A success of least squares with a residual above the threshold rests on its gradient instead.
template <Scalar T>
bool Recheck<T>::is_in_doubt(const Outcome& outcome, double cancellation) const {
  if (outcome.status != Status::converged || outcome.norm_of_b == 0) return false;
  const long double tolerance = threshold(outcome) / outcome.norm_of_b;
  if (outcome.normal_residual && outcome.relative_residual > tolerance) return false;
  constexpr double of_check = epsilon<double> * (std::is_same_v<Real<T>, float> ? 1 : epsilon<double>);
  constexpr double margin = 1e4;  // for long rows, and for an estimate that is low
  return margin * of_check * cancellation > tolerance;
}

#define KRYLITH_INSTANTIATE(T) template class Recheck<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

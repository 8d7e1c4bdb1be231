#include "solvers/outcome/recheck.hpp"

#include <algorithm>

#include "core/instantiate.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

/// The share of | |A| |x| | that the driver's check can't see.
template <class T>
constexpr double unseen = epsilon<double> * (std::is_same_v<Real<T>, float> ? 1 : epsilon<double>);

/// For long rows.
constexpr double margin_of_recheck = 1e4;

}  // namespace

template <Scalar T>
void Recheck<T>::if_in_doubt(Outcomes& outcomes, const Dense<T>& b, const Dense<T>& x) {
  if (!system_.weights.exist()) return;
  for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
    Outcome& outcome = outcomes[j];
    const Norms most{system_.weights.size() * outcome.norm_of_x / outcome.norm_of_b,
                     system_.weights.equilibrated_norm() * outcome.norm_of_x / outcome.equilibrated_norm_of_b};
    if (!is_in_doubt(outcome, most)) continue;
    if (!diagnostics_ || diagnostics_->ran_out_of_memory()) diagnostics_.emplace(system_.A, system_.weights);
    if (diagnostics_->ran_out_of_memory())
      throw OutOfMemory("there is too little memory to check an ill-conditioned solve");
    const Norms terms = diagnostics_->cancellation(outcome, x.column(j));
    if (!is_in_doubt(outcome, terms)) continue;

    const Norms residual = diagnostics_->exact_residual(b.column(j), x.column(j));
    const Norms relative{residual.plain / outcome.norm_of_b, residual.equilibrated / outcome.equilibrated_norm_of_b};
    if (passes(outcome, relative)) continue;
    // A gradient is as exact as the residual that it was taken from.
    if (rests_on_gradient(outcome) && unseen<T> * terms.plain <= rtol() * relative.plain) continue;
    outcome.is_refuted = true;
    outcome.error_estimate = std::max(outcome.error_estimate, 1.0);
    restate_residual(outcome, residual);
  }
}

template <Scalar T>
bool Recheck<T>::passes(const Outcome& outcome, const Norms& relative) const {
  return relative.plain * outcome.norm_of_b <= system_.options.atol ||
         (relative.plain <= rtol() && relative.equilibrated <= rtol());
}

template <Scalar T>
bool Recheck<T>::rests_on_gradient(const Outcome& outcome) const {
  return outcome.normal_residual && !passes(outcome, {outcome.relative_residual, outcome.equilibrated_residual});
}

/// A success at the rounding floor rests on its refinement instead.
template <Scalar T>
bool Recheck<T>::is_in_doubt(const Outcome& outcome, const Norms& cancellation) const {
  if (outcome.status() != Status::converged || outcome.rounding_limited || outcome.norm_of_b == 0) return false;
  constexpr double share = margin_of_recheck * unseen<T>;
  if (rests_on_gradient(outcome)) return share * cancellation.plain > rtol() * outcome.relative_residual;
  return !passes(outcome, {share * cancellation.plain, share * cancellation.equilibrated});
}

void restate_residual(Outcome& outcome, const Norms& residual) {
  outcome.relative_residual = static_cast<double>(residual.plain / outcome.norm_of_b);
  outcome.equilibrated_residual = static_cast<double>(residual.equilibrated / outcome.equilibrated_norm_of_b);
  outcome.main_residual = std::max(outcome.relative_residual, outcome.equilibrated_residual);
  if (!outcome.history.empty()) outcome.history.back() = outcome.relative_residual;
}

#define KRYLITH_INSTANTIATE(T) template class Recheck<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

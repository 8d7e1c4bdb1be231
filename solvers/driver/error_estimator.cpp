#include "solvers/driver/error_estimator.hpp"

#include <algorithm>
#include <cmath>

namespace krylith::detail {

double condition_from_pace(double products, double reduction) {
  return squared(std::max(2 * products / std::log(2 / std::min(reduction, 0.1)), 1.0));
}

void ErrorEstimator::follow(const Candidate& before, const Candidate& after, std::int64_t iterations,
                            long double correction) {
  const long double from = test_.main(before.residual);
  const long double to = test_.main(after.residual);
  auto reduction = static_cast<double>(to / from);
  if (before.gradient && after.gradient)
    reduction = std::min(reduction, static_cast<double>(after.gradient->norm / before.gradient->norm));
  if (!(reduction < 1)) return;
  pace_ = std::max(pace_, condition_from_pace(static_cast<double>(iterations * rule_.error.products), reduction));
  if (!rule_.gradient) amplification_ = std::max(amplification_, correction / std::max(from - to, from / 100));
}

double ErrorEstimator::estimate(const Candidate& x, std::optional<long double> preconditioned) const {
  if (x.residual.plain == 0) return 0;
  if (x.norm == 0) return test_.passes(x) && x.gradient && x.gradient->norm == 0 ? 0 : 1;
  // Jacobi's M A has its largest eigenvalue near 2.
  const double condition = std::max({pace_ / 2, rule_.error.least_condition, 1.0});
  if (const auto& of_A = rule_.gradient; of_A && x.gradient) {
    // The pace is that of A^H A. Where r is all but in A's range, its root is enough.
    const long double mean_square = static_cast<long double>(of_A->norm_of_A) * of_A->norm_of_A / of_A->columns;
    const long double step = x.gradient->worse() / x.gradient->plain * x.gradient->norm / mean_square;
    const bool is_consistent = test_.passes(x.residual) || x.gradient->norm == 0;
    return static_cast<double>((is_consistent ? std::sqrt(condition) * x.residual.equilibrated : condition * step) /
                               x.norm);
  }
  const long double step =
      rule_.has_weights ? preconditioned.value_or(x.residual.equilibrated) / x.norm : test_.relative(x.residual).plain;
  return static_cast<double>(std::max(condition * step, amplification_ * test_.main(x.residual) / x.norm));
}

double ErrorEstimator::pessimistic(const Candidate& x) const {
  const double residual = std::min(test_.relative(test_.watched(x.residual)), x.gradient ? x.gradient->worse() : 1);
  // What resists the method is a null vector, or else belongs to a very small eigenvalue.
  const double least = rule_.error.is_singular || rule_.magnification > 0 ? 1 : 1 / std::sqrt(rule_.epsilon_of_x);
  return std::min(std::max(rule_.error.hidden_condition * pace_, least) * residual, 1.0);
}

}  // namespace krylith::detail

#include "solvers/outcome/condition.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/driver/error_estimator.hpp"

namespace krylith::detail {

double estimate_condition(const Outcome& outcome, std::string_view method, double hidden) {
  if (outcome.iterations == 0) return hidden;
  const double products = static_cast<double>(outcome.iterations) * (method == "bicgstab" ? 2 : 1);
  const double reached =
      std::min(outcome.relative_residual / outcome.first_residual, outcome.normal_residual.value_or(1));
  const double shown = condition_from_pace(products, reached);
  return hidden * (method == "lsmr" ? std::sqrt(shown) : shown);
}

}  // namespace krylith::detail

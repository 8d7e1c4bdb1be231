#include "solvers/condition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solvers/setup.hpp"

namespace krylith::detail {

double estimate_condition(const Outcome& outcome, std::string_view method, double hidden) {
  if (outcome.iterations == 0) return hidden;
  // Chebyshev's bound for CG, read backwards: k products gain a factor of exp(2 k / sqrt(condition)) / 2.
  const double products = static_cast<double>(outcome.iterations) * (method == "bicgstab" ? 2 : 1);
  const double reached =
      std::min(outcome.relative_residual / outcome.first_residual, outcome.normal_residual.value_or(1));
  const double root = std::max(2 * products / std::log(2 / std::min(reached, 0.1)), 1.0);
  return hidden * (method == "lsmr" ? root : root * root);
}

std::optional<std::string> warn_of_hidden_error(const Outcomes& outcomes) {
  constexpr double worth_a_warning = 0.01;
  for (std::int64_t j = 0; j < outcomes.cols(); ++j) {
    const Outcome& outcome = outcomes[j];
    if (outcome.status != Status::converged || outcome.norm_of_b == 0) continue;
    if (std::isinf(outcome.condition)) {
      if (!outcomes.setup->options.null_space.empty()) continue;
      return "A is singular, so x is one of many solutions: the residual is small, but the error may be large";
    }
    const double residual = lowest_residual(outcome);
    if (outcome.condition * std::max(residual, 1e-16) < worth_a_warning) continue;
    return fmt::format(
        "A's condition number is roughly {:.0e}, so the {}residual of {:.1e} may hide a large "
        "error in x; a lower rtol, or better scaled rows and unknowns, would narrow it",
        outcome.condition, residual < outcome.relative_residual ? "normal " : "", residual);
  }
  return std::nullopt;
}

}  // namespace krylith::detail

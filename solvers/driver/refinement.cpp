#include "solvers/driver/refinement.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace krylith::detail {
namespace {

constexpr int most_rounds = 16;

/// Rounding noise has about 1 / sqrt(n) of its norm along each singular vector, and a round must get below that.
constexpr double below_floor = 1e-4;

/// Of a singular system's residual, some part may have no solution, and a method that aims below that diverges.
constexpr double if_singular = 1e-3;

}  // namespace

Refinement::Refinement(const StoppingRule& rule, const ResidualTest& test, const Candidate& x, double estimate)
    : rule_(rule), test_(test), aim_(rule.error.aim.value_or(0)), depth_(test.main_tolerance()), error_(estimate) {
  // If A is singular, a trace of b that has no solution can blow x up, and then hide under the floor that this raises.
  if (x.floor && !rule.error.trusts_estimate) depth_ = std::min(depth_, test.main(*x.floor));
  if (rule.is_direct) depth_ = std::min(depth_, 64 * rule.epsilon * test.main(test.b()));
  begin_round(x, estimate);
}

void Refinement::begin_round(const Candidate& x, double estimate) {
  ++rounds_;
  moved_ = 0;
  start_ = progress(x);
  const long double residual = test_.main(x.residual);
  is_conclusive_ = is_below_floor_ = test_.is_at_floor(x);
  if (is_below_floor_) {
    // If the estimate will do and the test is nearly passed, the round need only show that a solution lies near.
    const bool is_accurate = rule_.error.trusts_estimate && estimate <= aim_ && residual <= 10 * test_.main_tolerance();
    goal_ = std::min(is_accurate ? residual / 2 : below_floor * residual, depth_ / 2);
  } else {
    goal_ = test_.main(x.floor.value_or(Norms{})) / 2;
    if (rule_.error.trusts_estimate) goal_ = std::max(goal_, residual * std::min(aim_ / estimate, 1.0) / 2);
    if (rule_.error.is_singular && !rule_.error.trusts_estimate) goal_ = std::max(goal_, if_singular * residual);
  }
  if (!rule_.gradient || !x.gradient) return;

  // The gradient must fall until the light rows show in it.
  const double light =
      std::min(rule_.gradient->norm_of_A, rule_.gradient->equilibrated_norm / rule_.gradient->typical_weight);
  const auto reachable = static_cast<double>(rule_.epsilon * x.gradient->norm / x.residual.plain);
  gradient_goal_ = std::max(16 * rule_.epsilon * light / std::sqrt(rule_.gradient->columns), reachable);
  is_conclusive_ = gradient_goal_ <= std::sqrt(rule_.rtol) * light;
}

Refinement::Finding Refinement::follow(const Candidate& x, double estimate, double correction,
                                       std::optional<long double> reached) {
  moved_ += correction;
  const bool passes = test_.passes(x);
  if (passes && x.gradient && x.gradient->worse() <= 2 * rule_.epsilon) {
    error_ = std::min(estimate, moved_);
    return Finding::accurate;
  }
  if (passes && (x.is_exact || (rule_.error.trusts_estimate && estimate <= aim_))) {
    error_ = x.is_exact ? 0 : estimate;
    return Finding::accurate;
  }
  const bool has_ended =
      is_below_floor_ || rule_.gradient
          ? reached.has_value()
          : test_.is_at_floor(x) || std::min(reached.value_or(HUGE_VAL), test_.main(x.residual)) <= goal_;
  // What is left is to the correction so far as the residual is to its fall.
  const long double left = progress(x) / std::max(start_ - progress(x), start_ / 100);
  error_ = is_below_floor_ ? moved_ : static_cast<double>(moved_ * (has_ended ? std::min(left, 1.0L) : left));
  const bool estimate_counts =
      is_below_floor_ ? rule_.error.trusts_estimate && estimate <= aim_ : rule_.error.trusts_estimate || !has_ended;
  if (estimate_counts) error_ = std::max(error_, estimate);
  if (!has_ended) return Finding::pending;

  const Finding finding = end_round(x, reached.value_or(HUGE_VAL));
  if (finding == Finding::unproven || finding == Finding::improved) begin_round(x, estimate);
  return finding;
}

Refinement::Finding Refinement::end_round(const Candidate& x, long double reached) {
  const bool passes = test_.passes(x);
  const Finding goes_on = rounds_ < most_rounds ? Finding::unproven : Finding::no_better;
  if (!is_conclusive_) {
    // A small move over so many digits of the residual leaves little room for an error that is still hidden.
    const bool suffices = rule_.error.is_singular ? error_ <= aim_ : moved_ <= 100 * aim_ && error_ <= aim_;
    return passes && suffices && !rule_.gradient ? Finding::accurate : goes_on;
  }
  // x plus the correction, kept apart, would pass, unless rounding has faked the correction too.
  const long double tolerance = test_.main_tolerance();
  const long double floor = test_.main(x.floor.value_or(x.residual));
  finds_solution_ = rule_.gradient ? moved_ <= aim_ : reached <= depth_ && moved_ * floor <= tolerance;
  if (moved_ <= aim_ && (passes || finds_solution_ || test_.main(x.residual) <= tolerance)) return Finding::accurate;

  const std::optional<double> before = std::exchange(last_moved_, moved_);
  if (!before || goes_on == Finding::no_better) return goes_on;
  return moved_ < *before / 2 ? Finding::improved : Finding::no_better;
}

long double Refinement::progress(const Candidate& x) const {
  return x.gradient ? x.gradient->norm : test_.main(x.residual);
}

}  // namespace krylith::detail

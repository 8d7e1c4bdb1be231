#include "solvers/judge.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "krylith/error.hpp"
#include "solvers/setup.hpp"

namespace krylith::detail {
namespace {

constexpr int max_misses = 3;

/// What one pass in float gains before the true residual stops following it.
constexpr double gain_in_float = 1e-5;

/// Whether a relative residual is low enough to put down to rounding, and not to a system without a solution.
bool is_near_rounding(double residual, double epsilon) { return residual < std::pow(epsilon, 0.25); }

/// At least |A^H r| / (|A| |r|). The product took the exact r, scaled, and rounded to the method's precision.
double normal_residual(const Check& check, double norm_of_A, double epsilon) {
  const long double r = check.measurement.exact.value() * scale_for(check.measurement.norm());
  if (r == 0 || norm_of_A == 0) return 0;
  constexpr double lost_to_underflow = std::numeric_limits<double>::min();
  return static_cast<double>((check.gradient.value() + lost_to_underflow) / norm_of_A / r) + epsilon / 2;
}

}  // namespace

Judge::Judge(const StoppingRule& rule, const Measurement& survey, std::int64_t column)
    : rule_(rule),
      norm_b_(survey.norm()),
      threshold_(std::max<long double>(rule.rtol * norm_b_, rule.atol)),
      patience_(rule.patience) {
  const auto where = [&] { return column == 0 ? std::string() : " in column " + std::to_string(column); };
  if (!std::isfinite(norm_b_)) throw InvalidArgument("b has an infinity or a NaN" + where() + "; it must be finite");
  if (survey.non_finite > 0) {
    throw InvalidArgument("the guess x has an infinity or a NaN" + where() + "; it must be finite, and zeros will do");
  }
  if (rule.keeps_history) outcome_.history.resize(1);
}

Verdict Judge::judge(const Check& check, std::optional<Status> interruption) {
  const Measurement& residual = check.measurement;
  const bool is_guess = !lowest_;
  norm_ = residual.norm();
  const bool finite = std::isfinite(norm_) && residual.non_finite == 0;
  // Only plain arithmetic finds a residual. If that one is large, x has rather run away along a null space.
  is_all_rounding_ =
      residual.exact.value() <= rule_.epsilon * norm_ && is_near_rounding(relative(norm_), rule_.epsilon);
  if (rule_.norm_of_A) gradient_ = normal_residual(check, *rule_.norm_of_A, rule_.epsilon);
  if (is_guess) {
    outcome_.first_residual = relative(norm_);
    patience_.follow(0, excess(norm_));
  }
  const bool new_low = is_guess || (finite && (norm_ < *lowest_ || lowers_gradient()));
  misses_ = is_guess || (new_low && !is_creeping()) ? 0 : misses_ + 1;
  if (rule_.keeps_history) outcome_.history.back() = relative(norm_);

  const std::optional<Status> status = reason_to_end(finite, interruption);
  outcome_.abandoned = status == Status::iteration_limit && outcome_.iterations < rule_.max_iterations;
  const bool meets_a_limit =
      (status == Status::iteration_limit && !outcome_.abandoned) || (interruption && status == interruption);
  // While the error falls, the residual grows by at most the root of the condition number. More means a singular A.
  const bool keep = new_low || status == Status::converged ||
                    (meets_a_limit && rule_.error_always_falls && norm_ * std::sqrt(rule_.epsilon) < *lowest_);
  if (keep) {
    lowest_ = norm_;
    outcome_.relative_residual = relative(norm_);
    outcome_.normal_residual = gradient_;
  }

  if (status) {
    done_ = true;
    outcome_.status = *status;
    outcome_.rounding_limited = status == Status::stagnated && is_rounding_to_blame();
    outcome_.norm_of_b = norm_b_;
  } else {
    if (pass_.stop == Stop::on_target && (!rule_.is_mixed || pass_.residual <= threshold_ * scale_)) aim_ /= 2;
    if (pass_.stop == Stop::breakdown) ++pass_.breakdowns;
    scale_ = scale_for(norm_);
  }
  const bool replaces_x = !is_guess || b_is_zero() || (rule_.projects && residual.non_finite == 0);
  return {.keep = keep && replaces_x, .resume = !done_, .scale = scale_};
}

std::optional<Status> Judge::reason_to_end(bool finite, std::optional<Status> interruption) const {
  if (finite && (norm_ <= threshold_ || (gradient_ && *gradient_ <= rule_.rtol))) return Status::converged;
  if (!finite || pass_.stop == Stop::non_finite) return Status::non_finite;
  if (is_all_rounding_ || has_lost_gradient()) return Status::stagnated;
  if (pass_.stop == Stop::indefinite && !has_met_null_space()) return Status::indefinite;
  if (pass_.stop == Stop::cycle_end && misses_ > 0) return Status::stagnated;
  if (outcome_.iterations >= rule_.max_iterations) return Status::iteration_limit;
  if (interruption) return interruption;
  if (misses_ >= max_misses) return pass_.stop == Stop::breakdown ? Status::breakdown : Status::stagnated;
  if (patience_.has_run_out()) return Status::iteration_limit;
  return std::nullopt;
}

double Judge::excess(long double norm) const {
  constexpr double attainable = std::numeric_limits<double>::epsilon();
  return static_cast<double>(norm / std::max(threshold_, attainable * norm_b_));
}

/// Near the least residual, what is left to gain is lost in its rounding, and only the gradient shows it.
bool Judge::lowers_gradient() const {
  return gradient_ && 2 * *gradient_ < outcome_.normal_residual && norm_ < (1 + std::sqrt(rule_.epsilon)) * *lowest_;
}

/// At the attainable residual, pass after pass can meet its target and gain a thousandth, which is only noise.
bool Judge::is_creeping() const {
  const bool claims_success = pass_.stop == Stop::on_target || has_met_null_space();
  return claims_success && !lowers_gradient() && 16 * (*lowest_ - norm_) < *lowest_ - threshold_;
}

/// Near the attainable residual, what is left of a singular system lies along the null space, whose curvature is only
/// rounding, of either sign.
bool Judge::has_met_null_space() const {
  return pass_.stop == Stop::indefinite && rule_.magnification > 0 &&
         is_near_rounding(relative(std::min(norm_, *lowest_)), rule_.epsilon);
}

/// No check can vouch for a gradient below the rounding of r.
bool Judge::has_lost_gradient() const {
  return gradient_ && *gradient_ <= rule_.epsilon && rule_.rtol <= rule_.epsilon / 2;
}

/// The method saw progress that the true residual doesn't show, after getting far enough to rule out a singular system.
bool Judge::is_rounding_to_blame() const {
  if (is_all_rounding_ || has_lost_gradient()) return true;
  const bool drifted = pass_.stop == Stop::on_target || has_met_null_space() || 2 * estimate() < relative(norm_);
  return drifted && !rule_.is_mixed && is_near_rounding(lowest_residual(outcome_), rule_.epsilon);
}

Control Judge::next_pass() const {
  if (done_) return {.stop = Stop::idle};
  const auto residual = static_cast<double>(norm_ * scale_);
  // Below epsilon times where it began, a recurrence says nothing about the true residual.
  // Rounding also leaves a trace of a null space in b, and more in a recurrence. A method that aims below it diverges.
  const auto floor = static_cast<double>(rule_.projects ? std::max(2 * norm_b_, 64 * norm_) * scale_ : residual);
  // A strong preconditioner brings that on early. Each true residual is free of the trace, so short passes get there.
  const double safe = std::min(10 * rule_.epsilon * rule_.magnification, 0.01) * residual;
  const double reachable = rule_.is_mixed ? gain_in_float * residual : rule_.epsilon * floor;
  return {.breakdowns = pass_.breakdowns,
          .iterations = outcome_.iterations,
          .limit = rule_.max_iterations,
          .target = std::max({static_cast<double>(threshold_ * scale_) * aim_, reachable, safe}),
          .gradient_target =
              std::max(rule_.rtol * rule_.gradient_margin * aim_, rule_.epsilon / 8) * rule_.norm_of_A.value_or(0),
          .residual = residual,
          .lowest = residual};
}

void Judge::follow(const Control& pass, const double* ring) {
  if (done_) return;
  pass_ = pass;
  for (std::int64_t k = outcome_.iterations; rule_.keeps_history && k < pass.iterations; ++k) {
    outcome_.history.push_back(relative(ring[k % max_batch] / static_cast<long double>(scale_)));
  }
  outcome_.iterations = pass.iterations;
  patience_.follow(pass.iterations, excess(pass.lowest / static_cast<long double>(scale_)));
}

}  // namespace krylith::detail

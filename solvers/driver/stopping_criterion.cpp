#include "solvers/driver/stopping_criterion.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

constexpr int max_misses = 3;

/// What one pass in float gains before the true residual stops following it.
constexpr double gain_in_float = 1e-5;

/// An x whose error may be this large is no answer, unless it passes the test and no method could do better.
constexpr double useless_error = 1e-2;

/// It is so far below any aim that one random vector's word for it will do.
constexpr double negligible_error = 1e-9;

}  // namespace

StoppingCriterion::StoppingCriterion(const StoppingRule& rule, const Input& input, std::int64_t column)
    : rule_(rule),
      test_(rule, input),
      estimator_(rule, test_),
      has_no_solution_(!rule.gradient && rule.rtol > 0 && !test_.passes(values_of(input.on_empty_rows))),
      aim_(rule.margin) {
  const auto where = [&] { return column == 0 ? std::string() : " in column " + std::to_string(column); };
  if (!std::isfinite(test_.b().plain))
    throw InvalidArgument("b has an infinity or a NaN" + where() + "; it must be finite");
  if (input.non_finite > 0) {
    throw InvalidArgument("the guess x has an infinity or a NaN" + where() + "; it must be finite, and zeros will do");
  }
  if (rule.keeps_history) outcome_.history.resize(1);
}

void StoppingCriterion::observe(const Check& check) {
  previous_ = std::exchange(candidate_, test_.candidate(check));
  preconditioned_.reset();
  if (x_ && candidate_.is_finite) {
    const long double correction = check.measurement.correction.value() * rule_.inner_scale / scale_;
    estimator_.follow(previous_, candidate_, outcome_.iterations - iterations_before_pass_, correction);
    correction_ = correction == 0 ? 0 : static_cast<double>(correction / candidate_.norm);
    moved_from_x_ += correction_;
    if (test_.is_at_floor(previous_, /*slack=*/100)) sensitivity_ = std::max(sensitivity_, 10 * correction_);
    if (std::isnormal(pass_.step_ratio))
      preconditioned_ = pass_.step_ratio * rule_.inner_scale * unscaled(pass_.residual);
    // What complete factors leave of r is rounding, and so like a random vector. That saves a second solve.
    const long double most_error = rule_.error.most_gain * candidate_.residual.plain / candidate_.norm;
    if (most_error > 0 && most_error < negligible_error)
      preconditioned_ = rule_.error.typical_gain * candidate_.residual.plain;
  }
  error_ = estimator_.estimate(candidate_, preconditioned_);
}

bool StoppingCriterion::wants_preconditioned() const {
  return !done_ && rule_.error.uses_preconditioner && !preconditioned_ && !candidate_.is_exact &&
         test_.passes(candidate_) && (!refinement_ || rule_.error.trusts_estimate);
}

void StoppingCriterion::observe_preconditioned(const SafeNorm& norm) {
  const long double value = norm.value() * rule_.inner_scale / next_scale();
  if (!std::isfinite(value)) return;
  preconditioned_ = value;
  error_ = estimator_.estimate(candidate_, preconditioned_);
}

bool StoppingCriterion::wants_noise() const {
  if (done_ || !candidate_.is_finite) return false;
  if (test_.passes(candidate_)) return !is_accurate() || refinement_;
  // A cycle of GMRES that has gained says nothing of a floor.
  return x_ && (pass_.stop != Stop::cycle_end || refinement_ ||
                test_.main(candidate_.residual) > 2 * unscaled(pass_.watched) || !is_new_low() ||
                test_.main(candidate_.residual) <= test_.main_tolerance());
}

void StoppingCriterion::observe_noise(const BothNorms& noise) {
  const Norms norms = values_of(noise);
  if (!std::isfinite(norms.plain) || !std::isfinite(norms.equilibrated)) return;
  Norms floor{rule_.epsilon_of_x * norms.plain, rule_.epsilon_of_x * norms.equilibrated};
  // The probe can cancel in the few rows that matter. That is likely if a whole pass can't move the candidate.
  if (x_ && pass_.stop == Stop::on_target && correction_ <= 2 * rule_.epsilon_of_x && !is_new_low() &&
      !candidate_.gradient) {
    floor = {16 * floor.plain, 16 * floor.equilibrated};
  }
  candidate_.floor = floor;
}

Verdict StoppingCriterion::decide(std::optional<Status> interruption) {
  const bool is_guess = !x_;
  const auto relative_residual = static_cast<double>(test_.relative(candidate_.residual).plain);
  if (is_guess) {
    outcome_.first_residual = relative_residual;
    progress_test_ = SlowProgressTest(rule_.allowance, 0, test_.watched(candidate_.residual));
  }
  if (rule_.keeps_history) outcome_.history.back() = relative_residual;
  const bool new_low = is_guess || is_new_low();
  misses_ = is_guess || (new_low && !is_creeping()) ? 0 : misses_ + 1;

  const auto [keep, status] = refinement_ ? refine(interruption) : lower_residual(interruption);
  if (keep) keep_candidate();
  if (keep || new_low) lowest_ = candidate_;
  if (status) {
    conclude(*status);
  } else {
    if (pass_.stop == Stop::breakdown) ++pass_.breakdowns;
    scale_ = next_scale();
    iterations_before_pass_ = outcome_.iterations;
  }
  const bool replaces_x = !is_guess || b_is_zero() || (rule_.projects && std::isfinite(candidate_.norm));
  return {.keep = keep && replaces_x, .resume = !done_, .scale = scale_};
}

StoppingCriterion::Decision StoppingCriterion::lower_residual(std::optional<Status> interruption) {
  const bool is_guess = !x_;
  const bool passes = test_.passes(candidate_);
  const bool x_passes = x_ && test_.passes(*x_);
  const bool may_go_on = outcome_.iterations < rule_.max_iterations && !interruption;
  // Whoever asks for the direct solver expects its factors to be used.
  if (passes && is_guess && rule_.is_direct && may_go_on && !candidate_.is_exact) return {true, std::nullopt};
  if (passes && (is_accurate() || (rule_.error.is_singular && test_.is_at_floor(candidate_))))
    return {true, Status::converged};

  // A plain residual above the guess's takes a real gain in the light rows to justify.
  const bool is_harmless = test_.relative(candidate_.residual).plain <= outcome_.first_residual ||
                           (x_ && 10 * test_.main(candidate_.residual) < test_.main(x_->residual)) ||
                           rule_.norm == MethodNorm::plain || is_near_rounding(candidate_);
  const bool keep = is_guess || passes || (is_new_low() && is_harmless && !x_passes);
  if (rule_.error.aim && (passes || is_limited_by_rounding())) {
    error_ = std::max(error_, doubt_of_floor());
    if (candidate_.is_exact && error_ < useless_error) return {true, Status::converged};
    refinement_.emplace(rule_, test_, candidate_, error_);
    progress_test_ =
        SlowProgressTest(allowance_for_refining(), outcome_.iterations, test_.watched(candidate_.residual));
    misses_ = 0;
    if (may_go_on) return {keep, std::nullopt};
    return give_up_refining(keep, interruption.value_or(Status::iteration_limit));
  }

  const std::optional<Status> status = obstacle(interruption);
  if (status && x_passes) return {false, Status::converged};
  const long double estimate = unscaled(pass_.watched);
  if (!status && pass_.stop == Stop::on_target &&
      (!rule_.is_mixed || estimate <= test_.watched(test_.b()) * rule_.rtol))
    aim_ /= 2;
  // While the error falls, the residual grows by at most the root of the condition number. More means a singular A.
  const bool meets_a_limit = status && !may_go_on && (status == Status::iteration_limit || status == interruption);
  return {keep || (meets_a_limit && rule_.error_always_falls &&
                   test_.main(candidate_.residual) * std::sqrt(rule_.epsilon) < test_.main(x_->residual)),
          status};
}

StoppingCriterion::Decision StoppingCriterion::refine(std::optional<Status> interruption) {
  using enum Refinement::Finding;
  if (!candidate_.is_finite) return give_up_refining(false, Status::non_finite);
  // What is left of the residual has no solution, and x would only run along the null space.
  if (rule_.error.is_singular && test_.passes(*x_) && candidate_.norm > 2 * x_->norm) return {false, Status::converged};
  const bool was_below_floor = refinement_->is_below_floor();
  const long double share = test_.main(previous_.residual) / test_.watched(previous_.residual);
  const auto reached = pass_.stop == Stop::on_target ? std::optional(share * unscaled(pass_.watched)) : std::nullopt;
  const Refinement::Finding finding = refinement_->follow(candidate_, error_, correction_, reached);
  error_ = std::max(refinement_->error(), doubt_of_floor());
  const bool passes = test_.passes(candidate_);

  // On a singular system, a lower residual may come with an x that has run far along the null space.
  const bool is_sound = passes || candidate_.gradient || test_.fails_only_by_rounding(candidate_);
  const bool is_confirmed = (finding == improved || finding == accurate) && is_sound;
  const bool seems_better = !was_below_floor && is_new_low() && candidate_.norm <= 2 * x_->norm;
  const bool loses_pass = !passes && test_.passes(*x_);
  const bool keep = is_confirmed ? !loses_pass || moved_from_x_ > rule_.error.aim : seems_better && !loses_pass;

  if (finding == accurate && is_sound && (passes || error_ < useless_error)) {
    if (!keep) outcome_.error_estimate = std::max(error_, moved_from_x_);
    return {keep, Status::converged};
  }
  if (finding == no_better || finding == accurate) {
    // The corrections have only moved x along the null space that the factors have found.
    if (std::isinf(rule_.error.hidden_condition) && test_.passes(*x_)) return {false, Status::converged};
    return give_up_refining(false, Status::stagnated, /*is_final=*/true);
  }
  if (finding != pending) misses_ = 0;
  const std::optional<Status> status = obstacle(interruption);
  return status ? give_up_refining(keep, *status) : Decision{keep, std::nullopt};
}

/// See SlowProgressTest. A restart takes about as long as the way so far, and any other method would start afresh.
std::int64_t StoppingCriterion::allowance_for_refining() const {
  if (rule_.error.is_singular) return std::max<std::int64_t>(outcome_.iterations, 10);  // it may never get there
  return rule_.allowance > 0 ? std::max(rule_.allowance, 4 * outcome_.iterations) : 0;
}

/// `is_final` says that the refinement ran its course, so that no method would do better.
StoppingCriterion::Decision StoppingCriterion::give_up_refining(bool keep, Status obstacle, bool is_final) {
  outcome_.is_unverified = true;
  const Candidate& x = keep ? candidate_ : *x_;
  double& error = keep ? error_ : outcome_.error_estimate;
  // A method that has diverged has shown nothing of x.
  const bool is_evidence = is_final || (candidate_.is_finite && candidate_.norm <= 2 * x.norm &&
                                        test_.main(candidate_.residual) <= 100 * test_.main(x.residual));
  if (!keep && is_evidence) error = std::max(error, moved_from_x_);
  if (!test_.passes(x)) error = std::max(error, doubt_of_floor());
  if (!rule_.error.trusts_estimate && !refinement_->is_below_floor())
    error = std::max(error, estimator_.pessimistic(x));

  // Where only the caller's limit stands in the way, the aim is still within reach.
  const bool meets_a_limit =
      obstacle == Status::time_limit || obstacle == Status::cancelled || outcome_.iterations >= rule_.max_iterations;
  const bool is_useful = error < (meets_a_limit ? 10 * rule_.error.aim.value_or(0) : useless_error);
  if (test_.passes(x)) return {keep, is_useful || is_final || test_.is_at_floor(x) ? Status::converged : obstacle};
  const bool has_solution = refinement_->finds_solution() || test_.main(x.residual) <= test_.main_tolerance();
  return {keep, is_useful && has_solution && test_.fails_only_by_rounding(x) ? Status::converged : obstacle};
}

void StoppingCriterion::keep_candidate() {
  x_ = candidate_;
  moved_from_x_ = 0;
  outcome_.error_estimate = error_;
}

void StoppingCriterion::conclude(Status status) {
  done_ = true;
  const Norms relative = test_.relative(x_->residual);
  outcome_.stop = status;
  outcome_.is_too_slow = status == Status::iteration_limit && outcome_.iterations < rule_.max_iterations;
  outcome_.relative_residual = static_cast<double>(relative.plain);
  outcome_.equilibrated_residual = static_cast<double>(relative.equilibrated);
  outcome_.main_residual = static_cast<double>(test_.main(relative));
  if (x_->gradient) outcome_.normal_residual = x_->gradient->plain;
  outcome_.norm_of_x = x_->norm;
  outcome_.norm_of_b = test_.b().plain;
  outcome_.equilibrated_norm_of_b = test_.b().equilibrated;
  outcome_.is_upset_by_rounding = sensitivity_ >= 0.5;
  outcome_.misses_empty_row = has_no_solution_;
  if (status == Status::converged) {
    outcome_.rounding_limited = !test_.passes(*x_);
    return;
  }
  if (!x_->gradient) outcome_.error_estimate = std::max(outcome_.error_estimate, std::min(outcome_.main_residual, 1.0));
  const bool has_stalled = status == Status::stagnated || status == Status::breakdown || outcome_.is_too_slow;
  outcome_.rounding_limited = has_stalled && !test_.passes(*x_) && is_rounding_to_blame();
}

/// Why no further pass should follow, short of success.
std::optional<Status> StoppingCriterion::obstacle(std::optional<Status> interruption) const {
  if (!candidate_.is_finite || pass_.stop == Stop::non_finite) return Status::non_finite;
  // If the residual that plain double finds is large, x has rather run away along a null space.
  if (has_no_solution_ || (candidate_.is_exact && is_near_rounding(candidate_)) || has_lost_gradient())
    return Status::stagnated;
  if (pass_.stop == Stop::indefinite && !has_met_null_space()) return Status::indefinite;
  if (pass_.stop == Stop::cycle_end && misses_ > 0) return Status::stagnated;
  if (outcome_.iterations >= rule_.max_iterations) return Status::iteration_limit;
  if (interruption) return interruption;
  if (misses_ >= max_misses) return pass_.stop == Stop::breakdown ? Status::breakdown : Status::stagnated;
  if (progress_test_.has_run_out()) return Status::iteration_limit;
  return std::nullopt;
}

/// Of a candidate that passes: whether it needs no refinement, or none could show anything.
bool StoppingCriterion::is_accurate() const {
  if (!rule_.error.aim || candidate_.is_exact) return true;
  if (candidate_.gradient) return candidate_.gradient->worse() <= 2 * rule_.epsilon;
  return rule_.error.trusts_estimate && error_ <= *rule_.error.aim;
}

/// Rounding can make a singular A regular, and refinement then finds a huge x that the next rounding would change
/// altogether. So a candidate that fails the test is no better than rounding has moved it, nor than its residual.
double StoppingCriterion::doubt_of_floor() const {
  const long double residual = test_.main(candidate_.residual);
  if (candidate_.gradient || test_.passes(candidate_) || residual <= test_.main_tolerance()) return 0;
  if (std::isinf(rule_.error.hidden_condition)) return 1;  // the factors have found A singular
  const bool is_known_regular = rule_.error.trusts_estimate && !rule_.is_direct;
  return std::max(sensitivity_, is_known_regular ? 0 : static_cast<double>(residual / test_.main(test_.b())));
}

bool StoppingCriterion::is_new_low() const {
  if (!candidate_.is_finite) return false;
  const long double main = test_.main(candidate_.residual);
  return main < test_.main(lowest_.residual) || lowers_gradient() ||
         (main <= test_.main_tolerance() && test_.shortfall(candidate_.residual) < test_.shortfall(lowest_.residual));
}

/// Near the least residual, what is left to gain is lost in its rounding, and only the gradient shows it.
bool StoppingCriterion::lowers_gradient() const {
  return candidate_.gradient && lowest_.gradient && 2 * candidate_.gradient->worse() < lowest_.gradient->worse() &&
         candidate_.residual.plain < (1 + std::sqrt(rule_.epsilon)) * lowest_.residual.plain;
}

/// At the attainable residual, pass after pass can meet its target and gain a thousandth, which is only noise.
bool StoppingCriterion::is_creeping() const {
  const bool claims_success = pass_.stop == Stop::on_target || has_met_null_space();
  if (!claims_success || lowers_gradient()) return false;
  const long double gain = 1 - std::min(test_.main(candidate_.residual) / test_.main(lowest_.residual),
                                        test_.shortfall(candidate_.residual) / test_.shortfall(lowest_.residual));
  return 16 * gain < (refinement_ ? 1 : 1 - 1 / test_.shortfall(lowest_.residual));
}

/// Near the attainable residual, what is left of a singular system lies along the null space, whose curvature is only
/// rounding, of either sign.
bool StoppingCriterion::has_met_null_space() const {
  return pass_.stop == Stop::indefinite && rule_.magnification > 0 &&
         (is_near_rounding(candidate_) || is_near_rounding(*x_));
}

/// No check can vouch for a gradient below the rounding of r.
bool StoppingCriterion::has_lost_gradient() const {
  return candidate_.gradient && candidate_.gradient->worse() <= rule_.epsilon && rule_.rtol <= rule_.epsilon / 2;
}

/// Whether the residual is low enough to put down to rounding, and not to a system without a solution.
bool StoppingCriterion::is_near_rounding(const Candidate& x) const {
  const long double residual = test_.main(test_.relative(x.residual));
  return std::min<long double>(residual, x.gradient ? x.gradient->plain : 1) < std::pow(rule_.epsilon, 0.25);
}

/// Whether the candidate fails the test only because it has been rounded, as far as one check can tell.
bool StoppingCriterion::is_limited_by_rounding() const {
  if (!x_ || !candidate_.is_finite || !(test_.main(candidate_.residual) < test_.main(test_.b()))) return false;
  if (test_.fails_only_by_rounding(candidate_)) return true;
  return candidate_.gradient && previous_.gradient && pass_.stop == Stop::on_target &&
         2 * candidate_.gradient->worse() > previous_.gradient->worse();
}

bool StoppingCriterion::is_rounding_to_blame() const {
  // An x that has grown along a null vector has a high floor of its own making.
  if (has_no_solution_ || !is_near_rounding(*x_)) return false;
  if (candidate_.is_exact || has_lost_gradient()) return true;
  Candidate x = *x_;
  if (!x.floor && candidate_.norm <= 2 * x.norm) x.floor = candidate_.floor;
  if (test_.fails_only_by_rounding(x)) return true;
  // The method saw progress that the true residual doesn't show. An unstable preconditioner does that too, so this
  // counts only where no floor was measured: for a gradient, and for the rounding within a caller's function.
  const bool drifted = pass_.stop == Stop::on_target || has_met_null_space() ||
                       2 * unscaled(pass_.watched) < test_.watched(candidate_.residual);
  return drifted && !rule_.is_mixed && (rule_.gradient || !rule_.has_weights);
}

double StoppingCriterion::next_scale() const { return scale_for(test_.of_method(candidate_.residual)); }

/// For the method's estimate of the residual. All its norms are taken to fall alike.
long double StoppingCriterion::goal() const {
  const Norms& residual = candidate_.residual;
  const long double share =
      refinement_ ? refinement_->goal() / test_.main(residual) : aim_ / std::max(test_.shortfall(residual), 1.0L);
  return share * test_.watched(residual);
}

bool StoppingCriterion::method_has_finished() const {
  return pass_.stop == Stop::limit || unscaled(pass_.watched) <= goal();
}

Control StoppingCriterion::next_pass() const {
  if (done_) return {.stop = Stop::idle};
  // The exact norm, since GMRES and LSMR normalise r by it.
  const Norms& norms = candidate_.exact.plain > 0 ? candidate_.exact : candidate_.residual;
  const long double norm = test_.watched(norms);
  const auto residual = static_cast<double>(norm * scale_);
  // Below epsilon times where it began, a recurrence says nothing about the true residual.
  // Rounding also leaves a trace of a null space in b, and more in a recurrence. A method that aims below it diverges.
  const auto floor =
      static_cast<double>(rule_.projects ? std::max(2 * test_.watched(test_.b()), 64 * norm) * scale_ : residual);
  // A strong preconditioner brings that on early. Each true residual is free of the trace, so short passes get there.
  const double safe = std::min(10 * rule_.epsilon * rule_.magnification, 0.01) * residual;
  const double reachable = rule_.is_mixed ? gain_in_float * residual : rule_.epsilon * floor;
  const double balance = test_.balance();
  return {.breakdowns = pass_.breakdowns,
          .iterations = outcome_.iterations,
          .limit = rule_.max_iterations,
          .target = std::max({static_cast<double>(goal() * scale_), reachable, safe}),
          .gradient_target = gradient_goal(),
          .residual = static_cast<double>(test_.of_method(norms) * scale_),
          .watched = residual,
          .lowest = residual,
          .balance = rule_.has_uneven_rows ? balance : 0,
          .final_balance = balance};
}

/// For |A^H r| / |r|.
double StoppingCriterion::gradient_goal() const {
  if (!rule_.gradient || !candidate_.gradient) return 0;
  if (refinement_) return refinement_->gradient_goal();
  const double ratio = std::max(rule_.rtol * rule_.gradient->margin * aim_, rule_.epsilon / 8);
  return ratio * rule_.gradient->norm_of_A * candidate_.gradient->plain / candidate_.gradient->worse();
}

void StoppingCriterion::follow(const Control& pass, const double* ring) {
  if (done_) return;
  pass_ = pass;
  for (std::int64_t k = outcome_.iterations; rule_.keeps_history && k < pass.iterations; ++k) {
    outcome_.history.push_back(test_.relative(unscaled(ring[k % max_batch])));
  }
  outcome_.iterations = pass.iterations;
  constexpr double attainable = std::numeric_limits<double>::epsilon();
  progress_test_.follow(pass.iterations, unscaled(pass.lowest), [&] {
    return refinement_ ? goal() : std::max(goal() / aim_, attainable * test_.watched(test_.b()));
  });
}

}  // namespace krylith::detail

// The stopping criterion, fed with made-up norms. Nothing is solved.

#include <gtest/gtest.h>

#include <limits>

#include "krylith/error.hpp"
#include "solvers/driver/stopping_criterion.hpp"

namespace krylith::detail {
namespace {

constexpr double double_epsilon = std::numeric_limits<double>::epsilon();

/// One right-hand side with both norms 1, from a zero guess.
class Script {
 public:
  explicit Script(StoppingRule rule) : criterion_(completed(rule), unit_b(), 0) { check(1); }

  /// A pass of ten iterations, and the check of what it has left.
  Verdict pass(Stop stop, double residual, double equilibrated = 0, std::optional<Status> interruption = {}) {
    Control control = criterion_.next_pass();
    control.iterations += 10;
    control.residual = control.watched = control.lowest = residual * scale_;
    control.stop = stop;
    criterion_.follow(control, nullptr);
    return check(residual, equilibrated, interruption);
  }

  Outcome outcome() {
    EXPECT_TRUE(criterion_.done());
    return criterion_.take_outcome();
  }

 private:
  static StoppingRule completed(StoppingRule rule) {
    if (rule.max_iterations == 0) rule.max_iterations = 1000;
    rule.epsilon = rule.epsilon_of_x = double_epsilon;
    rule.has_weights = true;
    return rule;
  }

  static Input unit_b() {
    Input input;
    input.b.add(1.0, 1);
    return input;
  }

  Verdict check(double residual, double equilibrated = 0, std::optional<Status> interruption = {}) {
    Check measured;
    measured.measurement.exact.add(residual, equilibrated > 0 ? equilibrated / residual : 1);
    measured.measurement.in_double = measured.measurement.exact;
    measured.measurement.candidate.add(residual == 1 ? 0.0 : 1.0);
    criterion_.observe(measured);
    const Verdict verdict = criterion_.decide(interruption);
    scale_ = verdict.scale;
    return verdict;
  }

  StoppingCriterion criterion_;
  double scale_ = 1;
};

TEST(StoppingCriterion, GoesByTheTrueResidual) {
  Script script({.rtol = 1e-8});
  EXPECT_TRUE(script.pass(Stop::on_target, 1e-6).resume);
  const Verdict last = script.pass(Stop::on_target, 1e-9);
  EXPECT_TRUE(last.keep);
  EXPECT_FALSE(last.resume);
  const Outcome outcome = script.outcome();
  EXPECT_EQ(outcome.status(), Status::converged);
  EXPECT_EQ(outcome.iterations, 20);
  EXPECT_DOUBLE_EQ(outcome.relative_residual, 1e-9);
}

TEST(StoppingCriterion, HoldsRtolOnTheEquilibratedRowsToo) {
  Script script({.rtol = 1e-8});
  EXPECT_TRUE(script.pass(Stop::on_target, 1e-12, 1e-3).resume);
  EXPECT_FALSE(script.pass(Stop::on_target, 1e-13, 1e-9).resume);
  EXPECT_EQ(script.outcome().status(), Status::converged);
}

TEST(StoppingCriterion, HoldsAtolOnThePlainResidualAlone) {
  Script script({.atol = 1e-8});
  script.pass(Stop::on_target, 1e-12, 1e-3);
  EXPECT_EQ(script.outcome().status(), Status::converged);
}

TEST(StoppingCriterion, KeepsTheBestXAndGivesUpAfterThreeMisses) {
  Script script({.rtol = 1e-8});
  script.pass(Stop::breakdown, 1e-2);
  for (int miss = 1; miss <= 3; ++miss) {
    const Verdict verdict = script.pass(Stop::breakdown, 0.5);
    EXPECT_FALSE(verdict.keep);
    EXPECT_EQ(verdict.resume, miss < 3);
  }
  const Outcome outcome = script.outcome();
  EXPECT_EQ(outcome.status(), Status::breakdown);
  EXPECT_DOUBLE_EQ(outcome.relative_residual, 1e-2);
}

TEST(StoppingCriterion, NamesWhatStoppedTheMethod) {
  const auto status = [](Stop stop, double residual, std::optional<Status> interruption = {}) {
    Script script({.rtol = 1e-8, .max_iterations = stop == Stop::limit ? 10 : 1000});
    script.pass(stop, residual, 0, interruption);
    return script.outcome().status();
  };
  EXPECT_EQ(status(Stop::limit, 0.5), Status::iteration_limit);
  EXPECT_EQ(status(Stop::indefinite, 0.5), Status::indefinite);
  EXPECT_EQ(status(Stop::cycle_end, 2), Status::stagnated);
  EXPECT_EQ(status(Stop::non_finite, std::numeric_limits<double>::infinity()), Status::non_finite);
  EXPECT_EQ(status(Stop::running, 0.5, Status::cancelled), Status::cancelled);
  EXPECT_EQ(status(Stop::running, 1e-9, Status::cancelled), Status::converged);
}

TEST(StoppingCriterion, RefinesAnXThatPassesUnlessItsEstimateIsTrusted) {
  for (const bool trusts : {false, true}) {
    Script script({.rtol = 1e-8, .error = {.aim = 1e-5, .trusts_estimate = trusts}});
    EXPECT_EQ(script.pass(Stop::on_target, 1e-9).resume, !trusts);
  }
}

TEST(StoppingCriterion, RefusesAGuessThatIsNotFinite) {
  Input input;
  input.non_finite = 1;
  EXPECT_THROW(StoppingCriterion({}, input, 0), InvalidArgument);
}

TEST(SlowProgressTest, ExtendsTheLatestRateToTheGoal) {
  for (const double gain : {0.5, 1e-4}) {
    SlowProgressTest test(/*allowance=*/100, /*iterations=*/0, /*residual=*/1);
    test.follow(test.checkpoint() - 1, gain, [&] { return 1e-8; });
    EXPECT_FALSE(test.has_run_out());
    test.follow(test.checkpoint(), gain, [&] { return 1e-8; });
    EXPECT_EQ(test.has_run_out(), gain == 0.5);
  }
}

}  // namespace
}  // namespace krylith::detail

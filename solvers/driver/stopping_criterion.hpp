#pragma once

#include <cstdint>
#include <optional>

#include "krylith/result.hpp"
#include "solvers/driver/error_estimator.hpp"
#include "solvers/driver/refinement.hpp"
#include "solvers/driver/slow_progress_test.hpp"

namespace krylith::detail {

/// The stopping rule at work on one right-hand side. It lives on the host.
/// The method runs in passes, each from a true residual that was checked here. They first lower the residual, and then,
/// if no tolerance was named and the estimate leaves doubt, refine x.
class StoppingCriterion {
 public:
  /// Throws if b or the guess isn't finite.
  StoppingCriterion(const StoppingRule& rule, const Input& input, std::int64_t column);

  bool b_is_zero() const { return test_.b().plain == 0; }
  bool done() const { return done_; }
  const SlowProgressTest& progress_test() const { return progress_test_; }

  // A check, in this order. The two measurements that cost a product are made only if they are wanted.

  void observe(const Check& check);

  bool wants_preconditioned() const;
  void observe_preconditioned(const SafeNorm& norm);

  bool wants_noise() const;
  void observe_noise(const BothNorms& noise);

  /// `interruption` is why the caller wants no further pass, if so.
  Verdict decide(std::optional<Status> interruption);

  /// The power of two that brings the candidate's residual near 1, as the method gets it.
  double next_scale() const;

  /// How the next pass begins.
  Control next_pass() const;

  /// Follows that pass from batch to batch. `ring` is the host's copy of Control::history.
  void follow(const Control& pass, const double* ring);

  /// Whether, by its own estimate, the method has met the tolerance or the iteration limit.
  bool method_has_finished() const;

  std::int64_t iterations() const { return outcome_.iterations; }
  double estimate() const { return test_.relative(unscaled(pass_.residual)); }

  Outcome take_outcome() { return std::move(outcome_); }

 private:
  /// What the candidate leads to.
  struct Decision {
    bool keep;
    std::optional<Status> status;
  };

  Decision lower_residual(std::optional<Status> interruption);
  Decision refine(std::optional<Status> interruption);
  Decision give_up_refining(bool keep, Status obstacle, bool is_final = false);
  std::int64_t allowance_for_refining() const;
  void keep_candidate();
  void conclude(Status status);

  std::optional<Status> obstacle(std::optional<Status> interruption) const;
  bool is_accurate() const;
  double doubt_of_floor() const;
  bool is_new_low() const;
  bool lowers_gradient() const;
  bool is_creeping() const;
  bool has_met_null_space() const;
  bool has_lost_gradient() const;
  bool is_near_rounding(const Candidate& x) const;
  bool is_limited_by_rounding() const;
  bool is_rounding_to_blame() const;
  long double goal() const;
  double gradient_goal() const;
  long double unscaled(double of_method) const { return of_method / static_cast<long double>(scale_); }

  StoppingRule rule_;
  ResidualTest test_;
  ErrorEstimator estimator_;
  std::optional<Refinement> refinement_;
  bool has_no_solution_;  ///< since b isn't zero on an empty row

  Candidate candidate_;
  Candidate previous_;
  Candidate lowest_;
  std::optional<long double> preconditioned_;  ///< the candidate's |M r|
  double correction_ = 0;                      ///< that led to it, over its norm
  double sensitivity_ = 0;  ///< to rounding: the largest correction at the floor, with a margin for luck
  double error_ = 1;        ///< its estimate

  std::optional<Candidate> x_;  ///< the one that was kept
  double moved_from_x_ = 0;     ///< the corrections since

  double scale_ = 1;
  double aim_;      ///< how far below the tolerance the method's estimate must go
  int misses_ = 0;  ///< checks in a row with no new low worth the name
  Control pass_;
  std::int64_t iterations_before_pass_ = 0;
  SlowProgressTest progress_test_{0, 0, 0};
  bool done_ = false;
  Outcome outcome_;
};

}  // namespace krylith::detail

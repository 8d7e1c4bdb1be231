#pragma once

#include <optional>

#include "solvers/driver/residual_test.hpp"

namespace krylith::detail {

/// Finds x's error by solving for it, once the residual is good enough. That goes in rounds of one pass or more.
///
/// An error shows in the residual only times its eigenvalue, so the first round takes the residual down to the floor
/// that rounding sets. If that moves x much, further rounds are iterative refinement: each solves for what is left,
/// until a correction is small, or the corrections stop shrinking because A is singular to working precision.
class Refinement {
 public:
  enum class Finding {
    pending,    ///< the round goes on
    unproven,   ///< it has ended, and only the next can tell whether it helped
    improved,   ///< it has helped, and another follows
    accurate,   ///< the error is below the aim
    no_better,  ///< rounding has the last word
  };

  /// From a candidate whose floor is known, and whose error has this estimate.
  Refinement(const StoppingRule& rule, const ResidualTest& test, const Candidate& x, double estimate);

  /// After a pass, whose correction is this share of x. `reached` is its own estimate of the residual, in the main
  /// norm, if it stopped on its target.
  Finding follow(const Candidate& x, double estimate, double correction, std::optional<long double> reached);

  /// For the main norm of the residual.
  long double goal() const { return goal_; }

  /// For least squares: for |A^H r| / |r|.
  double gradient_goal() const { return gradient_goal_; }

  /// Whether the round works on a residual that is only rounding, so that a lower one proves nothing.
  bool is_below_floor() const { return is_below_floor_; }

  /// The error of the latest candidate.
  double error() const { return error_; }

  /// Whether a solution is known to lie that near, though the residual may fail its test.
  bool finds_solution() const { return finds_solution_; }

 private:
  void begin_round(const Candidate& x, double estimate);
  Finding end_round(const Candidate& x, long double reached);
  long double progress(const Candidate& x) const;

  StoppingRule rule_;
  ResidualTest test_;
  double aim_;
  long double depth_;  ///< the residual that a solution must be shown to reach
  int rounds_ = 0;
  std::optional<double> last_moved_;  ///< in the conclusive round before
  double error_;
  bool finds_solution_ = false;

  // The round under way.
  long double start_ = 0;
  long double goal_ = 0;
  double gradient_goal_ = 0;
  bool is_below_floor_ = false;
  bool is_conclusive_ = false;  ///< whether its correction is all of the error
  double moved_ = 0;
};

}  // namespace krylith::detail

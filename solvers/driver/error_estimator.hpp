#pragma once

#include <cstdint>
#include <optional>

#include "solvers/driver/residual_test.hpp"

namespace krylith::detail {

/// Chebyshev's bound for CG, read backwards: k products gain a factor of exp(2 k / sqrt(condition)) / 2.
double condition_from_pace(double products, double reduction);

/// Estimates |x - A^-1 b| / |x| from what the passes so far have shown, at no further cost. Each of its figures stands
/// for |A^-1| on the residuals that the method has met, so it can't see an eigenvalue that hasn't surfaced in them.
class ErrorEstimator {
 public:
  ErrorEstimator(const StoppingRule& rule, const ResidualTest& test) : rule_(rule), test_(test) {}

  /// After a pass of so many iterations, whose correction had this norm.
  void follow(const Candidate& before, const Candidate& after, std::int64_t iterations, long double correction);

  /// `preconditioned` is |M r|, if that is known.
  double estimate(const Candidate& x, std::optional<long double> preconditioned) const;

  /// A far higher figure, for an x whose error the method has failed to solve for.
  double pessimistic(const Candidate& x) const;

 private:
  StoppingRule rule_;
  ResidualTest test_;
  double pace_ = 1;                ///< the condition number that the slowest pass suggests
  long double amplification_ = 0;  ///< the largest correction, over the fall in the residual that it gave
};

}  // namespace krylith::detail

#pragma once

#include <cstdint>
#include <optional>

#include "krylith/result.hpp"
#include "solvers/check.hpp"
#include "solvers/patience.hpp"

namespace krylith::detail {

struct StoppingRule {
  double rtol = 0;
  double atol = 0;
  std::int64_t max_iterations = 0;
  double epsilon = 0;  ///< of the precision that the method works in
  bool error_always_falls = false;
  bool keeps_history = false;
  bool projects = false;      ///< whether b and every candidate have lost their parts in a null space
  double magnification = 0;   ///< the preconditioner's
  std::int64_t patience = 0;  ///< see Patience
  bool is_mixed = false;      ///< whether the method works in a lower precision than x
  double inner_scale = 1;     ///< the method's matrix is A times this
  std::optional<double> norm_of_A = std::nullopt;  ///< Frobenius's, for least squares
  double gradient_margin = 1;                      ///< how far below rtol a pass takes the gradient
};

/// The stopping rule at work on one right-hand side. It lives on the host, and alone decides a Status.
/// The method runs in passes, each from a true residual that was judged here.
class Judge {
 public:
  /// Throws if b or the guess isn't finite.
  Judge(const StoppingRule& rule, const Measurement& survey, std::int64_t column);

  bool b_is_zero() const { return norm_b_ == 0; }
  bool done() const { return done_; }
  const Patience& patience() const { return patience_; }

  /// Judges the candidate by its true residual. `interruption` is why the caller wants no further pass, if so.
  Verdict judge(const Check& check, std::optional<Status> interruption);

  /// How the next pass begins.
  Control next_pass() const;

  /// Follows that pass from batch to batch. `ring` is the host's copy of Control::history.
  void follow(const Control& pass, const double* ring);

  std::int64_t iterations() const { return outcome_.iterations; }
  double estimate() const { return relative(pass_.residual / static_cast<long double>(scale_)); }

  Outcome take_outcome() { return std::move(outcome_); }

 private:
  double relative(long double norm) const { return static_cast<double>(b_is_zero() ? norm : norm / norm_b_); }
  std::optional<Status> reason_to_end(bool finite, std::optional<Status> interruption) const;
  double excess(long double norm) const;
  bool lowers_gradient() const;
  bool is_creeping() const;
  bool has_met_null_space() const;
  bool has_lost_gradient() const;
  bool is_rounding_to_blame() const;

  StoppingRule rule_;
  long double norm_b_;
  long double threshold_;
  long double norm_ = 0;               ///< the candidate's true residual
  std::optional<long double> lowest_;  ///< x's
  std::optional<double> gradient_;     ///< the candidate's |A^H r| / (|A| |r|), for least squares
  bool is_all_rounding_ = false;       ///< whether only plain double finds a residual, so that no pass can lower it
  double scale_ = 1;
  double aim_ = 1;  ///< how far below the threshold the method's estimate must go
  int misses_ = 0;  ///< checks in a row with no new low worth the name
  Control pass_;
  Patience patience_;
  bool done_ = false;
  Outcome outcome_;
};

}  // namespace krylith::detail

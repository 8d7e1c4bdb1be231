#pragma once

#include <optional>

#include "solvers/driver/check.hpp"
#include "solvers/driver/stopping_rule.hpp"

namespace krylith::detail {

/// |v| and |W v|, where W equilibrates A's rows. Without a matrix they are the same.
struct Norms {
  long double plain = 0;
  long double equilibrated = 0;
};

/// For least squares: |A^H r|, and two bounds on it to hold that against.
struct GradientNorms {
  long double norm = 0;
  double plain = 0;         ///< over |A|_F |r|
  double equilibrated = 0;  ///< over |W A|_F |W^-1 r|, which heavy rows don't inflate

  double worse() const { return std::max(plain, equilibrated); }
};

/// A candidate for x, as a check has found it.
struct Candidate {
  bool is_finite = false;
  Norms residual;         ///< the larger of the exact one and what plain double finds
  Norms exact;            ///< which a pass starts from
  bool is_exact = false;  ///< whether only plain double finds a residual, so that no pass can lower it
  std::optional<GradientNorms> gradient;
  long double norm = 0;
  std::optional<Norms> floor;  ///< the residual that rounding it would cause, where that was measured
};

/// The tolerances on the residual of one right-hand side: |r| <= atol, or both |r| <= rtol |b| and |W r| <= rtol |W b|.
class ResidualTest {
 public:
  ResidualTest(const StoppingRule& rule, const Input& input);

  Candidate candidate(const Check& check) const;

  const Norms& b() const { return b_; }
  Norms relative(const Norms& residual) const;

  bool passes(const Norms& residual) const { return shortfall(residual) <= 1; }

  /// By its residual or, in least squares, its gradient.
  bool passes(const Candidate& x) const;

  /// Whether each norm that fails is as low as rounding x allows.
  bool fails_only_by_rounding(const Candidate& x) const;

  /// The factor by which the residual must fall.
  long double shortfall(const Norms& residual) const;

  /// The norm that suits the method, and so measures progress. Then rtol times b's.
  long double main(const Norms& norms) const;
  long double main_tolerance() const { return rule_.rtol * main(b_); }
  bool is_at_floor(const Candidate& x, double slack = 1) const;

  /// The norm of the residual that the method is given.
  long double of_method(const Norms& norms) const;

  /// The norm that its target is for, and the same relative to b's.
  long double watched(const Norms& norms) const;
  double relative(long double watched_norm) const;

  /// See Control. It is 0 unless the method watches both norms, and both count.
  double balance() const;

 private:
  StoppingRule rule_;
  Norms b_;
};

Norms values_of(const BothNorms& norms);

}  // namespace krylith::detail

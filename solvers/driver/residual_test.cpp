#include "solvers/driver/residual_test.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace krylith::detail {
namespace {

/// A residual within this factor of the floor is all rounding, of x and of the sums in its check.
constexpr double near_floor = 8;

/// Zero over zero is zero.
long double ratio(long double norm, long double bound) { return norm == 0 ? 0 : norm / bound; }

/// The product took the exact r, scaled, and rounded to the method's precision. The ratios allow for that.
GradientNorms gradient_of(const Check& check, const GradientRule& rule, double epsilon) {
  const double scale = scale_for(check.measurement.norm());
  const long double r = check.measurement.exact.plain.value() * scale;
  if (r == 0 || rule.norm_of_A == 0) return {};
  constexpr double lost_to_underflow = std::numeric_limits<double>::min();
  const long double norm = check.gradient.norm.value();
  return {norm / scale, static_cast<double>((norm + lost_to_underflow) / rule.norm_of_A / r) + epsilon / 2,
          static_cast<double>(ratio(norm, rule.equilibrated_norm * check.gradient.unweighted.value())) + epsilon / 2};
}

}  // namespace

Norms values_of(const BothNorms& norms) { return {norms.plain.value(), norms.equilibrated.value()}; }

ResidualTest::ResidualTest(const StoppingRule& rule, const Input& input) : rule_(rule), b_(values_of(input.b)) {}

Candidate ResidualTest::candidate(const Check& check) const {
  const Measurement& measured = check.measurement;
  const Norms exact = values_of(measured.exact);
  Candidate x;
  x.exact = exact;
  x.residual = {measured.norm(), std::max(exact.equilibrated, measured.in_double.equilibrated.value())};
  x.is_finite = std::isfinite(x.residual.plain) && measured.non_finite == 0;
  x.is_exact =
      exact.plain <= rule_.epsilon * x.residual.plain && exact.equilibrated <= rule_.epsilon * x.residual.equilibrated;
  x.norm = measured.candidate.value();
  if (rule_.gradient) x.gradient = gradient_of(check, *rule_.gradient, rule_.epsilon);
  return x;
}

Norms ResidualTest::relative(const Norms& residual) const {
  if (b_.plain == 0) return residual;
  return {residual.plain / b_.plain, ratio(residual.equilibrated, b_.equilibrated)};
}

bool ResidualTest::passes(const Candidate& x) const {
  return x.is_finite && (passes(x.residual) || (x.gradient && x.gradient->worse() <= rule_.rtol));
}

bool ResidualTest::fails_only_by_rounding(const Candidate& x) const {
  if (!x.is_finite || !x.floor) return false;
  const auto is_excused = [&](long double Norms::* norm) {
    return x.residual.*norm <= std::max(rule_.rtol * b_.*norm, near_floor * (*x.floor).*norm);
  };
  return is_excused(&Norms::plain) && is_excused(&Norms::equilibrated);
}

long double ResidualTest::shortfall(const Norms& residual) const {
  const long double of_rtol = std::max(ratio(residual.plain, rule_.rtol * b_.plain),
                                       ratio(residual.equilibrated, rule_.rtol * b_.equilibrated));
  return std::min(of_rtol, ratio(residual.plain, rule_.atol));
}

long double ResidualTest::main(const Norms& norms) const {
  const bool goes_by_weights = rule_.norm == MethodNorm::equilibrated || (rule_.has_uneven_rows && balance() > 0);
  return goes_by_weights ? norms.equilibrated : norms.plain;
}

bool ResidualTest::is_at_floor(const Candidate& x, double slack) const {
  return x.floor && main(x.residual) <= slack * near_floor * main(*x.floor);
}

long double ResidualTest::of_method(const Norms& norms) const {
  return rule_.norm == MethodNorm::equilibrated ? norms.equilibrated : norms.plain;
}

long double ResidualTest::watched(const Norms& norms) const {
  return balance() > 0 ? std::max(norms.plain, balance() * norms.equilibrated) : of_method(norms);
}

double ResidualTest::relative(long double watched_norm) const {
  return static_cast<double>(b_.plain == 0 ? watched_norm : watched_norm / watched(b_));
}

double ResidualTest::balance() const {
  if (rule_.norm != MethodNorm::both || rule_.atol >= rule_.rtol * b_.plain) return 0;
  const auto balance = static_cast<double>(b_.plain / b_.equilibrated);
  return std::isfinite(balance) ? balance : 0;
}

}  // namespace krylith::detail

#pragma once

#include "direct/numeric/numerical_factors.hpp"
#include "krylith/factor_summary.hpp"

namespace krylith::detail::multifrontal {

/// What some factors show of their matrix, and of themselves. Each question may take a few solves.
template <class W>
class Assessment {
 public:
  Assessment(const ScaledMatrix<W>& B, NumericalFactors<W>& factors, const Pivots& pivots)
      : B_(B), factors_(factors), pivots_(pivots), n_(B.pattern.rows) {}

  bool is_definite() const;

  /// Whether refinement would gain several digits a step, or no other pivots would do better. B's entries have this
  /// relative `rounding`.
  bool is_stable(double rounding);

  /// Whether small pivots stand for a null space, in which rounding has kept them from being zero.
  bool has_null_pivots();

  FactorSummary summary(const Cost& cost, bool is_structurally_singular);

  /// How much A's inverse stretches a random vector, times the root of its order.
  long double norm_of_inverse();

 private:
  bool has_real_pivots() const { return B_.symmetry == (is_complex<W> ? Symmetry::hermitian : Symmetry::symmetric); }

  /// A lower bound on B's condition number, by two steps of inverse iteration.
  double least_condition();

  const ScaledMatrix<W>& B_;
  NumericalFactors<W>& factors_;
  Pivots pivots_;
  std::int64_t n_;
};

}  // namespace krylith::detail::multifrontal

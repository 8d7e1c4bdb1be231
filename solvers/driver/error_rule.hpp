#pragma once

#include <algorithm>
#include <cmath>

#include "core/operator/operator_impl.hpp"
#include "solvers/driver/stopping_rule.hpp"
#include "solvers/setup/preconditioners.hpp"

// A method's pace reveals the low end of M A's spectrum only if there is no wide gap in it. This file lists the cases
// in which there is reason to think so. In all others the error is solved for.

namespace krylith::detail {

/// What A's rows show of its spectrum.
struct SpectrumHints {
  bool is_dominant = false;
  bool is_diffusive = false;  ///< near an M-matrix, with nothing in it to trap a mode but weak ties
  bool is_regular = false;    ///< that or a compact solid, with even rows and no weak tie
  bool annihilates_constants = false;
  double least_condition = 1;  ///< under Jacobi, if it is regular
};

inline SpectrumHints spectrum_hints(const RowStatistics& rows, double count, bool is_hermitian, bool are_uneven) {
  // Drift towards a point from both sides, or a negative shift, can leave one eigenvalue near zero.
  const bool has_one_sign = rows.positive == count || rows.positive == 0;
  const bool is_trapless = has_one_sign && (is_hermitian || rows.drifting_up == 0 || rows.drifting_down == 0) &&
                           rows.deficient == 0 && rows.gaining < count / 2;
  const bool is_diffusive = is_trapless && rows.positive_ties < count / 5;
  // Bending gives a slender body a few very low modes. A compact one has as many rows at its wall as its length
  // squared.
  const bool is_compact =
      is_trapless && is_hermitian && rows.leaking < 0.9 * count && 2 * rows.leaking >= squared(count / rows.leaking);
  // In a grid of m cells a side, the rows leak 1 / m on average, and the condition number is near m^2 / 3.
  return {.is_dominant = rows.dominant == count,
          .is_diffusive = is_diffusive,
          .is_regular = (is_diffusive || is_compact) && rows.regular == count && !are_uneven,
          .annihilates_constants = rows.leaking == 0 && count > 0,
          .least_condition = rows.leaking > 0 ? 0.02 * squared(count / rows.leak) : 1};
}

/// Who made M, and from what.
enum class Provenance {
  other,      ///< the caller, or the solver from values that have since changed
  multigrid,  ///< the solver, from A's present values
  complete_factors,
};

/// For a matrix A with these hints.
template <class T>
ErrorRule error_rule(const SpectrumHints& A, const OperatorImpl<T>& M, Provenance provenance, double hidden_condition) {
  const OperatorTraits of_M = M.traits();
  // Multigrid resolves what weak ties and uneven rows leave, until it takes such a mode for a null vector.
  const bool resolves_all = (of_M.magnification == 0 || A.annihilates_constants) && hidden_condition < 1e11;
  // So do complete factors. If they have found a null space, iterating on would only run along it.
  const bool is_strong =
      provenance == Provenance::complete_factors ||
      (provenance == Provenance::multigrid && A.is_diffusive && resolves_all && of_M.warnings.empty());
  // The caller's own M may have any scale, W r stands for a diagonal one, and factors magnify a null vector.
  const bool shows_error = !M.as_scaling() && !of_M.calls_user && M.entries() == nullptr &&
                           (!A.annihilates_constants || of_M.magnification > 0);
  const bool is_weak = !is_strong && !A.is_dominant && preconditioner_named(M.name()) != preconditioners::amg;
  return {.trusts_estimate = A.is_dominant || A.is_regular || is_strong,
          .uses_preconditioner = shows_error,
          .is_singular = A.annihilates_constants,
          .least_condition = A.is_regular && is_weak ? A.least_condition : 1,
          .hidden_condition = hidden_condition};
}

}  // namespace krylith::detail

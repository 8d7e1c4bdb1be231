#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/row_weights.hpp"
#include "solvers/stopping_rule.hpp"

namespace krylith::detail {

/// What A and its preconditioner M allow an estimate of the error to rely on.
///
/// A method's pace reveals the low end of M A's spectrum only if there is no wide gap in it. Gaps come from uneven rows
/// or columns, from weak ties, and from cancellation in an A that isn't definite. Multigrid deals with the first two.
template <class T>
ErrorRule error_rule(const OperatorImpl<T>& M, const RowWeights& rows, const Profile& profile, bool is_direct,
                     double hidden_condition) {
  const bool is_elliptic = profile.diagonal_sign != 0 && profile.diffusive > 0.9;
  const bool seems_definite = is_elliptic || (profile.diagonal_sign != 0 && profile.hermitian);
  const bool has_constant_null_space = is_elliptic && profile.leaking == 0 && profile.leak <= 16 * epsilon<T>;
  const bool is_multigrid = M.name() == "amg" && M.warnings().empty();
  const bool is_strong = (is_direct && std::isfinite(hidden_condition)) ||
                         (is_multigrid && (is_elliptic || (seems_definite && !rows.are_uneven())));
  const bool is_regular = seems_definite && rows.are_all_regular() && !rows.are_uneven();

  // The caller's own M may have any scale, W r stands for a diagonal one, and factors magnify a null vector.
  const bool shows_error = !M.as_scaling() && !M.calls_user() && M.entries() == nullptr &&
                           (!has_constant_null_space || M.magnification() > 0);

  ErrorRule rule{.trusts_estimate = !rows.exist() || rows.are_all_dominant() || is_strong || is_regular,
                 .uses_preconditioner = rows.exist() && shows_error,
                 .is_singular = has_constant_null_space || M.magnification() > 0,
                 .hidden_condition = hidden_condition};
  // In a grid of m cells a side, the rows leak 1 / m on average, and the condition number is near m^2 / 3.
  if (is_regular && !is_strong && !has_constant_null_space && !rows.are_all_dominant() && profile.leak > 0)
    rule.least_condition = 0.02 / squared(profile.leak);
  return rule;
}

}  // namespace krylith::detail

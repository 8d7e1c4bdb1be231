#pragma once

#include <cstdint>
#include <optional>

namespace krylith::detail {

/// The norm in which a method estimates its residual r, where W equilibrates A's rows.
enum class MethodNorm {
  plain,
  equilibrated,  ///< it works on W A, so its residual is W r
  both,          ///< the larger of the two, each against b's own
};

/// What A's entries tell a test on the gradient A^H r of least squares.
struct GradientRule {
  double norm_of_A = 0;          ///< Frobenius's
  double equilibrated_norm = 0;  ///< |W A|_F
  double typical_weight = 1;     ///< see RowWeights
  double columns = 0;
  double margin = 1;  ///< how far below rtol a pass takes the gradient
};

/// What an estimate of x's error may rely on.
struct ErrorRule {
  /// The relative error to get below. None if the caller has named a tolerance, which bounds only residuals.
  std::optional<double> aim = std::nullopt;

  /// Whether A and M leave no room for an eigenvalue far below those that the method has met. If they do, only solving
  /// for the error shows it.
  bool trusts_estimate = false;

  bool uses_preconditioner = false;  ///< whether M r stands for the error better than W r does
  bool is_singular = false;          ///< whether A is known to be, by its rows' sums
  double least_condition = 1;        ///< of M A, as far as A's entries show it
  double hidden_condition = 1;       ///< the preconditioner's
  int products = 1;                  ///< in an iteration, that raise the degree of its polynomial

  // Where complete factors have shown them: how much A^-1 stretches a random vector, and about the most that it can.
  long double typical_gain = 0;
  long double most_gain = 0;
};

struct StoppingRule {
  double rtol = 0;
  double atol = 0;
  std::int64_t max_iterations = 0;
  double epsilon = 0;  ///< of the precision that the method works in
  double epsilon_of_x = 0;
  bool error_always_falls = false;
  bool is_direct = false;  ///< whether M is complete factors
  bool keeps_history = false;
  bool projects = false;       ///< whether b and every candidate have lost their parts in a null space
  double magnification = 0;    ///< the preconditioner's
  std::int64_t allowance = 0;  ///< see SlowProgressTest
  bool is_mixed = false;       ///< whether the method works in a lower precision than x
  double inner_scale = 1;      ///< the method's matrix is A, or W A, times this
  bool has_weights = false;    ///< whether A is a matrix
  bool has_uneven_rows = false;
  MethodNorm norm = MethodNorm::plain;
  double margin = 1;  ///< how far below the tolerance a first pass aims, in case the other norm lags
  std::optional<GradientRule> gradient = std::nullopt;
  ErrorRule error = {};
  std::int64_t first_column = 0;  ///< of these right-hand sides among the caller's
};

}  // namespace krylith::detail

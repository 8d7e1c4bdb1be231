#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "krylith/result.hpp"

namespace krylith::detail {

/// What the Results of one solver share, for as long as none has anything of its own to add.
struct Setup {
  SolveOptions options;  ///< they name the solver
  std::string preconditioner;
  std::string reason;
  std::optional<AmgSummary> amg;
  bool in_float = false;
  double rtol = 0;  ///< as named, or the default

  bool has_inner_iteration = false;  ///< in its preconditioner
  std::optional<FactorSummary> factors = std::nullopt;
  std::string format = {};
  std::string runner = {};
  std::vector<std::string> warnings = {};

  std::vector<Attempt> attempts = {};  ///< empty if there was only the one
  std::string diagnosis = {};          ///< a diagnosis that knows more than the status tells
};

/// The least rtol that the outcome would meet.
inline double lowest_residual(const Outcome& outcome) {
  return std::min(std::max(outcome.relative_residual, outcome.equilibrated_residual),
                  outcome.normal_residual.value_or(HUGE_VAL));
}

}  // namespace krylith::detail

#pragma once

#include <string>
#include <vector>

#include "solvers/automatic/fallback_plan.hpp"

namespace krylith::detail {

struct Pair {
  std::string solver;
  std::string preconditioner;
  int own = -1;  ///< which of the caller's preconditioners it is, if one

  bool operator==(const Pair&) const = default;
};

/// Those worth comparing on such a matrix, the likeliest winners first, among those that the options allow.
/// `own` has the names of the caller's preconditioners.
std::vector<Pair> sensible_pairs(const MatrixTraits& A, bool proved_indefinite, const std::vector<std::string>& own,
                                 const SolveOptions& options);

}  // namespace krylith::detail

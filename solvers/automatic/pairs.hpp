#pragma once

#include <vector>

#include "solvers/automatic/fallback_plan.hpp"

namespace krylith::detail {

/// With neither named, it stands for the automatic choice.
struct Pair {
  const MethodInfo* method = nullptr;
  const PreconditionerInfo* preconditioner = nullptr;
  int own = -1;  ///< which of the caller's preconditioners it is, if one

  bool operator==(const Pair&) const = default;
};

/// Those worth comparing on such a matrix, the likeliest winners first, among those that the options allow.
/// `own` counts the caller's preconditioners.
std::vector<Pair> sensible_pairs(const MatrixTraits& A, bool proved_indefinite, int own, const SolveOptions& options);

}  // namespace krylith::detail

#pragma once

#include "solvers/automatic/fallback_plan.hpp"

namespace krylith::detail {

/// The iteration that a matrix's structure calls for.
struct Proposal {
  const MethodInfo* method;
  const PreconditionerInfo* preconditioner;
  std::string reason;

  // What to expect. The costs are in products, as `cost::of_multigrid_steps` takes them.
  double set_up;
  double iterations;
  double an_iteration;

  bool reduce = false;
  bool is_classical = false;  ///< it is multigrid with classical coarsening from the finest level

  double cost() const { return set_up + iterations * an_iteration; }
};

/// Nothing if A shows no structure, or only what the plain attempts serve as well.
std::optional<Proposal> propose(const MatrixTraits& A, const SolveOptions& options);

}  // namespace krylith::detail

#pragma once

#include <string>

#include "krylith/result.hpp"
#include "platform.hpp"
#include "problem.hpp"

namespace bench {

inline constexpr double rtol = 1e-8;
inline constexpr std::int64_t restart = 30;

/// What a solver says that it did.
struct Claim {
  kl::Status status = kl::Status::converged;
  std::int64_t iterations = 0;
  double relative_residual = 0;
  std::string runner;
  std::string format;
};

/// What was measured, and what the reference executor found in x.
struct Run {
  Claim claim;
  double set_up_seconds = 0;
  double solve_seconds = 0;
  double relative_residual = 0;
  double energy_error = 0;  ///< |x* - x| in A's norm, which CG minimises

  double iteration_seconds() const { return solve_seconds / static_cast<double>(claim.iterations); }
  double whole_seconds() const { return set_up_seconds + solve_seconds; }
};

/// A x = A x*, and the one way in which every solver is timed on it, with Jacobi.
class System {
 public:
  /// With `fresh`, each timed solve is the first of its solver. Otherwise it is a repeated one.
  System(const Platform& platform, const Problem& problem, std::int64_t max_iterations, bool fresh);

  bool is_symmetric() const;
  Run run_baseline() const;
  Run run_krylith(const std::string& method, bool one_kernel = true) const;

 private:
  Run run(auto set_up, auto solve) const;

  const Platform& platform_;
  const Problem& problem_;
  std::int64_t max_iterations_;
  bool fresh_;
  Vector solution_;
  Vector reference_b_;
  Vector b_;
};

/// A time counts only if the solver did useful work, and told the truth about it. Empty if it did.
std::string check_solve(const Run& run);

}  // namespace bench

#pragma once

#include <functional>
#include <optional>

#include "ordering/ordering.hpp"
#include "solvers/automatic/costs.hpp"

namespace krylith::detail {

/// When to move to a dearer set-up: once it would have been repaid by the solves so far, or will be by those that are
/// known to come. So a sequence of any length takes at most about twice as long as with the best choice for it.
class UpgradePlan {
 public:
  /// Gives the size of A's complete factors, or nothing if they are out of the question. It is called at most once.
  using Estimate = std::function<std::optional<factor::FactorEstimate>()>;

  void note_solve(std::int64_t iterations) {
    ++solves_;
    latest_iterations_ = static_cast<double>(iterations);
    iterations_ += latest_iterations_;
  }

  void note_refresh() { ++refreshes_; }

  /// Forgets the solves, which were another configuration's.
  void restart() { solves_ = refreshes_ = iterations_ = 0; }

  /// What should take the place of `present`, with so many right-hand sides ahead. It proposes nothing twice.
  std::optional<SolverConfig> next(const MatrixTraits& A, const SolveOptions& options, const SolverConfig& present,
                                   bool is_set_up, std::int64_t ahead, const Estimate& estimate);

 private:
  double solves_ = 0;
  double refreshes_ = 0;
  double iterations_ = 0;
  double latest_iterations_ = 0;
  bool has_proposed_amg_ = false;
  bool has_proposed_direct_ = false;
  std::optional<std::optional<factor::FactorEstimate>> factors_;
};

}  // namespace krylith::detail

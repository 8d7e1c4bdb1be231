#pragma once

#include <optional>

#include "krylith/solver.hpp"
#include "solvers/automatic/automatic_solver.hpp"
#include "solvers/sequence/guess_history.hpp"

namespace krylith::detail {

/// Solves one system for b after b. A Solver has one for A, and once it is asked for that, one for A^H.
template <Scalar T>
class SystemSolver {
 public:
  /// The options must be settled.
  SystemSolver(const Operator<T>& A, const std::optional<Operator<T>>& M, const SolveOptions& options);

  /// For the adjoint of `forward`'s system, which must outlive it.
  explicit SystemSolver(SystemSolver* forward);

  const LinearSystem<T>& system() const { return system_; }
  const AutomaticSolver<T>& automatic() const { return *automatic_; }

  /// Each solve begins with this.
  void follow_values(bool is_inner = false);

  Outcomes solve(const Dense<T>& b, Dense<T>& x, const Overrides& overrides);

  /// x is about A^-1 b. Once the method is settled, it is unchecked.
  void apply(const Dense<T>& b, Dense<T>& x);

  /// Throws unless a solve is reporting a batch of iterations.
  Dense<T> current_x();

  void refresh(OnRefresh action);

 private:
  Outcomes solve_in_groups(const Dense<T>& b, Dense<T>& x);
  Outcomes solve_from_history(const Dense<T>& b, Dense<T>& x);
  Outcomes solve_group(const Dense<T>& b, Dense<T>& x, std::int64_t ahead);
  bool has_history();

  SystemSolver* forward_ = nullptr;
  std::int64_t forward_generation_ = -1;
  LinearSystem<T> system_;
  std::optional<AutomaticSolver<T>> automatic_;
  std::optional<GuessHistory<T>> history_;
  int history_capacity_;
  const Dense<T>* all_of_x_ = nullptr;  ///< while a solve goes by groups
};

}  // namespace krylith::detail

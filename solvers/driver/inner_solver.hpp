#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "core/loops/vectors.hpp"
#include "core/operator/operator_impl.hpp"
#include "solvers/driver/progress_monitor.hpp"
#include "solvers/driver/stopping_criterion.hpp"
#include "solvers/methods/method_info.hpp"

namespace krylith::detail {

/// What a method works with. All of it outlives the InnerSolver.
template <class T>
struct InnerProblem {
  const MethodInfo& method;
  const OperatorImpl<T>& A;
  const OperatorImpl<T>& M;
  const OperatorImpl<T>* adjoint;  ///< null unless it is for least squares
  const SolveOptions& options;
  const double* weights;  ///< see Vectors
};

/// One method on one runner, with their types erased.
template <class T>
class InnerSolver {
 public:
  InnerSolver() = default;
  InnerSolver(const InnerSolver&) = delete;
  InnerSolver& operator=(const InnerSolver&) = delete;
  virtual ~InnerSolver() = default;

  virtual std::string_view runner(std::int64_t columns) const = 0;

  /// Allocates the work vectors for so many right-hand sides, in place of any before.
  virtual Vectors<T> allocate(std::int64_t columns) = 0;

  /// d = M r, for so many right-hand sides from `first` on.
  virtual void precondition(std::int64_t first, std::int64_t count) = 0;

  /// Runs the method on A d = r for each criterion that isn't done, until it stops or is interrupted.
  virtual void run(std::span<StoppingCriterion> criteria, ProgressMonitor& monitor) = 0;

  /// Between two batches: fills in any part of d that the method itself doesn't compute.
  virtual void complete_corrections() {}
};

namespace cpu {
template <class T>
std::unique_ptr<InnerSolver<T>> make_inner_solver(const InnerProblem<T>& problem);
}

namespace cuda {
template <class T>
std::unique_ptr<InnerSolver<T>> make_inner_solver(const InnerProblem<T>& problem);
}

}  // namespace krylith::detail

#pragma once

#include <memory>
#include <span>

#include "solvers/driver/inner_solver.hpp"
#include "solvers/operands/projector.hpp"
#include "solvers/operands/row_weights.hpp"

namespace krylith::detail {

/// What a driver checks with. All of it outlives the driver.
template <class T>
struct Problem {
  const OperatorImpl<T>& A;               ///< the caller's
  const OperatorImpl<T>* adjoint;         ///< null unless it is for least squares
  const Projector<Public<T>>* projector;  ///< null without a null space
  const RowWeights& weights;
};

/// The loop that serves every method: check the true residual, have the method correct x, and check again.
template <class T>
class Driver {
 public:
  Driver() = default;
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  /// Allocates the work vectors for so many right-hand sides, unless it has them.
  virtual void reserve(std::int64_t columns) = 0;

  /// After `reserve`. Returns how each column ended, which stays valid until the next solve.
  virtual std::span<StoppingCriterion> solve(Block<const T> b, Block<T> x, std::int64_t columns,
                                             const StoppingRule& rule, ProgressMonitor& monitor) = 0;

  /// After `reserve`, as a preconditioner: from a zero x, by the method's own estimate. Only a restart costs a check.
  virtual void apply(const T* b, T* x, const StoppingRule& rule, ProgressMonitor& monitor) = 0;

  /// Between two batches of that solve.
  virtual Dense<Public<T>> current_x(const StoppingRule& rule) = 0;
};

// The method may work in a lower precision than the checks.

namespace cpu {
template <class T, class Inner>
std::unique_ptr<Driver<T>> make_driver(const Problem<T>& problem, InnerSolver<Inner>& solver);
}

namespace cuda {
template <class T, class Inner>
std::unique_ptr<Driver<T>> make_driver(const Problem<T>& problem, InnerSolver<Inner>& solver);
}

}  // namespace krylith::detail

/// Expands MACRO(T, Inner) for every pair of precisions that a driver is compiled for.
#define KRYLITH_FOR_PRECISIONS(MACRO)     \
  MACRO(float, float)                     \
  MACRO(double, double)                   \
  MACRO(double, float)                    \
  MACRO(Complex<float>, Complex<float>)   \
  MACRO(Complex<double>, Complex<double>) \
  MACRO(Complex<double>, Complex<float>)

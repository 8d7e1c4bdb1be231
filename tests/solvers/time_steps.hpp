#pragma once

#include <cstdint>

#include "krylith/krylith.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {

/// A time-stepping code. A's values and b change in place at every step, by work on the executor's own stream.
class TimeSteps {
 public:
  TimeSteps(const Executor& exec, Kernel kernel, SolveOptions options)
      : system_(exec, strongly_dominant(0)),
        values_(Dense<double>::view(exec, system_.A.values().data(), system_.A.nnz())),
        values_change_(dense<double>(exec, combine(1, strongly_dominant(1).values, -1, strongly_dominant(0).values))),
        b_change_(dense<double>(exec, system_.answer)),
        x_(system_.zeros()),
        solver_(system_.A.with_kernel(kernel), with_jacobi(std::move(options))) {}

  /// Adds the identity to A, and changes b so that the answer stays. Returns whether the solve from zero converged.
  bool step() {
    kl::axpy(1, values_change_, values_);
    kl::axpy(1, b_change_, system_.b);
    kl::fill(x_, 0);
    solver_.refresh();
    return solver_.solve(system_.b, x_).converged();
  }

  testing::AssertionResult has_the_answer() const { return holds(x_, system_.answer, accuracy<double>); }

 private:
  /// A step's matrix is close to its diagonal, so a hundred solves are quick even under a sanitiser.
  static Matrix strongly_dominant(double shift) {
    Matrix matrix = diffusion(20);
    for (std::int64_t i = 0; i < matrix.rows(); ++i) {
      for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
        if (matrix.columns[k] == i) matrix.values[k] += 1000 + shift;
      }
    }
    return matrix;
  }

  static SolveOptions with_jacobi(SolveOptions options) {
    options.preconditioner = "jacobi";
    return options;
  }

  System<double> system_;
  Dense<double> values_;
  Dense<double> values_change_;
  Dense<double> b_change_;
  Dense<double> x_;
  Solver<double> solver_;
};

}  // namespace krylith::test

#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "krylith/result.hpp"
#include "krylith/sparse.hpp"

namespace krylith {

/// How each system of a batch ended. The figures mean what a Result's do.
struct BatchResult {
  std::vector<Status> statuses;
  std::vector<double> relative_residuals;  ///< NaN if the system's values or its b aren't finite
  std::vector<double> error_estimates;
  std::int64_t solved_apart = 0;  ///< the systems that couldn't be solved together, which each took a whole `solve`
  std::string first_failure;      ///< explains it, if any system didn't converge
  std::string accuracy_warning;   ///< of the first system that has one

  bool converged() const {
    return std::ranges::all_of(statuses, [](Status status) { return status == Status::converged; });
  }
};

/// Solves many small systems that have A's pattern. Column j of `values` stands for A.values() in the system whose
/// right-hand side and answer are column j of b and of x. A's own values, and what x holds at first, aren't read.
template <Scalar T>
BatchResult solve_batch(const Sparse<T>& A, const Dense<T>& values, const Dense<T>& b, Dense<T> x,
                        SolveOptions options = {});

}  // namespace krylith

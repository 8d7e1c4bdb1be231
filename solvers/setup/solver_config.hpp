#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "krylith/solve_options.hpp"

namespace krylith::detail {

/// One way to solve a system.
struct SolverConfig {
  std::string solver = {};
  std::string preconditioner = {};  ///< "auto" for the caller's operator
  std::string reason = {};
  std::int64_t allowance = 0;  ///< see Patience
  FactorOptions factor = {};
  bool mixed_precision = false;
  double most_multiplications = std::numeric_limits<double>::infinity();  ///< in a factorisation

  bool is_cheap() const { return solver != "direct" && (preconditioner == "jacobi" || preconditioner == "none"); }

  bool solves_like(const SolverConfig& other) const {
    return solver == other.solver && preconditioner == other.preconditioner && factor == other.factor &&
           mixed_precision == other.mixed_precision;
  }

  /// The caller's options, naming this rung. A Result keeps them, and may outlive what a callback refers to.
  SolveOptions applied_to(SolveOptions options) const {
    options.solver = solver;
    options.preconditioner = preconditioner;
    options.factor = factor;
    options.mixed_precision = mixed_precision;
    options.progress = nullptr;
    return options;
  }
};

}  // namespace krylith::detail

#pragma once

#include <cstdint>
#include <string>

#include "solvers/methods/method_info.hpp"
#include "solvers/setup/preconditioners.hpp"

namespace krylith::detail {

/// One way to solve a system.
struct SolverConfig {
  const MethodInfo* method = nullptr;
  const PreconditionerInfo* preconditioner = nullptr;  ///< null for the caller's operator
  std::string reason = {};
  std::int64_t allowance = 0;  ///< see SlowProgressTest
  FactorOptions factor = {};
  bool mixed_precision = false;
  factor::Limits limits = {};
  bool reduce = false;

  bool is_direct() const { return method == methods::direct; }
  bool has_complete_factors() const { return is_direct() || preconditioner == preconditioners::direct; }
  bool is_cheap() const { return !is_direct() && is_diagonal(preconditioner); }

  bool solves_like(const SolverConfig& other) const {
    return method == other.method && preconditioner == other.preconditioner && factor == other.factor &&
           mixed_precision == other.mixed_precision && reduce == other.reduce;
  }

  /// The caller's options, naming this choice. A Result keeps them, and may outlive what a callback refers to.
  SolveOptions applied_to(SolveOptions options) const {
    options.solver = name_of(method);
    options.preconditioner = name_of(preconditioner);
    options.factor = factor;
    options.mixed_precision = mixed_precision;
    options.reduce = reduce;
    options.progress = nullptr;
    // These would change nothing now that the method is named.
    options.expected_solves.reset();
    if (options.guess_history == 0) options.guess_history.reset();
    return options;
  }
};

}  // namespace krylith::detail

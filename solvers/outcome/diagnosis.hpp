#pragma once

#include <span>
#include <string>

#include "solvers/automatic/fallback_plan.hpp"
#include "solvers/outcome/setup.hpp"

// How solves and attempts ended, in words.

namespace krylith::detail {

/// Under a named tolerance, no smaller error gets a warning.
inline constexpr double tolerated_error = 1e-2;

/// Why it failed, and what to try. Empty if it converged.
std::string explain(const Setup& setup, const Outcome& outcome);

/// The same after several attempts have all failed. Empty if the best attempt's own account says as much.
std::string explain_attempts(std::span<const Trial> trials, const SolveOptions& options, const Outcomes& best);

/// See Result.
std::string note_on_rounding(const Outcomes& outcomes);
std::string warning_of_error(const Outcomes& outcomes);

Attempt attempt_of(const Outcomes& outcomes);
Attempt unmade_attempt(SolveOptions options, std::string reason, std::string obstacle);

/// A copy of the shared Setup, which takes its place in these outcomes alone.
Setup& own_setup(Outcomes& outcomes);

}  // namespace krylith::detail

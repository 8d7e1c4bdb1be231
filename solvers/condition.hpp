#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "krylith/result.hpp"

namespace krylith::detail {

/// A's condition number, from the part that the preconditioner hides and the part that the method's pace shows.
double estimate_condition(const Outcome& outcome, std::string_view method, double hidden);

/// A warning, if x has converged and yet may be far from the solution.
std::optional<std::string> warn_of_hidden_error(const Outcomes& outcomes);

}  // namespace krylith::detail

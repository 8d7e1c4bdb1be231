#pragma once

#include <string_view>

#include "krylith/result.hpp"

namespace krylith::detail {

/// A's condition number, from the part that the preconditioner hides and the part that the method's pace shows.
double estimate_condition(const Outcome& outcome, std::string_view method, double hidden);

}  // namespace krylith::detail

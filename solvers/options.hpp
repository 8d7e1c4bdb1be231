#pragma once

#include "krylith/solve_options.hpp"

namespace krylith::detail {

/// Throws an InvalidArgument for the first option that no solver could follow.
void check_options(const SolveOptions& options);

}  // namespace krylith::detail

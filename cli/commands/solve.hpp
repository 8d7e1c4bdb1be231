#pragma once

#include "arguments.hpp"
#include "report/report.hpp"

namespace krylith::cli {

/// `krylith solve`: reads the system, solves it, and writes the files that were asked for.
SolveReport run_solve(const SolveArguments& arguments);

}  // namespace krylith::cli

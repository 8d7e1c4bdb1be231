#pragma once

#include "arguments.hpp"
#include "report/report.hpp"

namespace krylith::cli {

/// `krylith multiply`. Without a file for Y, it goes into the report with `json`, and otherwise to standard output.
MultiplyReport run_multiply(const MultiplyArguments& arguments, bool json);

}  // namespace krylith::cli

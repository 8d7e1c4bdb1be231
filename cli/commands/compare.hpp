#pragma once

#include "arguments.hpp"
#include "report/report.hpp"

namespace krylith::cli {

/// `krylith compare`.
CompareReport run_compare(const CompareArguments& arguments);

}  // namespace krylith::cli

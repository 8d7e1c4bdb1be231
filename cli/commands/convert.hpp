#pragma once

#include "arguments.hpp"
#include "report/report.hpp"

namespace krylith::cli {

/// `krylith convert`.
ConvertReport run_convert(const ConvertArguments& arguments);

}  // namespace krylith::cli

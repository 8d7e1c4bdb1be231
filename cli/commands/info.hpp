#pragma once

#include "arguments.hpp"
#include "report/report.hpp"

namespace krylith::cli {

/// `krylith info`.
InfoReport run_info(const InfoArguments& arguments);

}  // namespace krylith::cli

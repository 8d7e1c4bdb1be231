#pragma once

#include "arguments.hpp"
#include "report/report.hpp"

namespace krylith::cli {

/// `krylith bench`.
BenchReport run_bench(const BenchArguments& arguments);

}  // namespace krylith::cli

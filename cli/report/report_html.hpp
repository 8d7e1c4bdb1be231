#pragma once

#include <string>

#include "report/report.hpp"

namespace krylith::cli {

/// The page of `--report`.
std::string to_html(const SolveReport& report, const std::string& command);
std::string to_html(const InfoReport& report, const std::string& command);
std::string to_html(const CompareReport& report, const std::string& command);
std::string to_html(const BenchReport& report, const std::string& command);

}  // namespace krylith::cli

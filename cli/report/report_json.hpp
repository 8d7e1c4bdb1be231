#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/report.hpp"

namespace krylith::cli {

/// One JSON object, on a line: the report, or an object with a single key.
std::string to_json(const SolveReport& report);
std::string to_json(const InfoReport& report);
std::string to_json(const CompareReport& report);
std::string to_json(const ConvertReport& report);
std::string to_json(const MultiplyReport& report);
std::string to_json(const BenchReport& report);
std::string to_json(const std::vector<OptionInfo>& options);
std::string to_json(std::string_view key, std::string_view value);

}  // namespace krylith::cli

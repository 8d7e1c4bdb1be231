#include "report/report_text.hpp"

#include <fmt/format.h>

#include <sstream>

#include "named_options.hpp"

namespace krylith::cli {

std::string to_text(const Facts& facts) {
  std::string lines;
  for (const auto& [label, text] : facts) lines += fmt::format("{:<10}{}\n", label, text);
  return lines;
}

std::string to_text(const CompareReport& report) {
  return (std::ostringstream() << to_text(facts_of(report)) << '\n' << report.comparison).str();
}

std::string to_text(const BenchReport& report) {
  return (std::ostringstream() << to_text(facts_of(report)) << '\n' << report.benchmark).str();
}

std::string to_text(const std::vector<OptionInfo>& options) {
  std::string lines;
  for (const OptionInfo& option : options)
    lines += fmt::format("{} ({})\n    {}\n", option.name, accepted_values(option), option.help);
  return lines;
}

}  // namespace krylith::cli

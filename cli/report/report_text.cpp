#include "report/report_text.hpp"

#include <fmt/format.h>

#include <sstream>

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

}  // namespace krylith::cli

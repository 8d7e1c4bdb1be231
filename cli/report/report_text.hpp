#pragma once

#include <string>
#include <vector>

#include "facts.hpp"

namespace krylith::cli {

std::string to_text(const Facts& facts);

/// A few lines for people.
template <class Report>
std::string to_text(const Report& report) {
  return to_text(facts_of(report));
}

/// With their tables.
std::string to_text(const CompareReport& report);
std::string to_text(const BenchReport& report);
std::string to_text(const std::vector<OptionInfo>& options);

}  // namespace krylith::cli

#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"

// What a command has to tell, in labelled lines. The terminal and the page show the same ones.

namespace krylith::cli {

struct Fact {
  std::string label;  ///< empty if it carries the one before on
  std::string text;
};

using Facts = std::vector<Fact>;

Facts facts_of(const SolveReport& report);
Facts facts_of(const InfoReport& report);
Facts facts_of(const CompareReport& report);
Facts facts_of(const ConvertReport& report);
Facts facts_of(const MultiplyReport& report);
Facts facts_of(const BenchReport& report);

}  // namespace krylith::cli

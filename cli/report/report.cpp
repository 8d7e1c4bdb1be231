#include "report/report.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace krylith::cli {

std::string to_flags(const SolveOptions& options) {
  std::string flags = "--solver " + options.solver;
  if (options.solver != "direct") flags += " --preconditioner " + options.preconditioner;
  if (options.preconditioner == "ilut") {
    flags += fmt::format(" --drop-tolerance {:g} --fill-limit {:g}", options.factor.drop_tolerance,
                         options.factor.fill_limit);
  }
  if (const auto threshold = options.factor.pivot_threshold)
    flags += fmt::format(" --pivot-threshold {:g}", *threshold);
  if (options.reduce) flags += " --set reduce=true";
  return options.mixed_precision ? flags + " --precision mixed" : flags;
}

std::string SolveReport::failure() const {
  if (interrupted) return "interrupted";
  return result.converged() ? "" : "not converged: " + result.diagnosis();
}

std::vector<std::string> CompareReport::warnings() const {
  return comparison.entries.empty() ? std::vector<std::string>() : comparison.entries.front().warnings;
}

std::string CompareReport::failure() const {
  if (interrupted) return "interrupted";
  if (comparison.converged()) return "";
  if (comparison.entries.empty()) return "no method goes with that preconditioner on this matrix";
  const auto any_ended = [&](Status status) {
    return std::ranges::count(comparison.entries, status, &Attempt::status) > 0;
  };
  return fmt::format("no pair converged; try {}{}krylith solve, which gives a diagnosis",
                     any_ended(Status::time_limit) ? "a higher --time-limit, or " : "",
                     any_ended(Status::iteration_limit) ? "a higher --max-iterations, or " : "");
}

}  // namespace krylith::cli

#include "report.hpp"

#include <fmt/core.h>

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
  return options.mixed_precision ? flags + " --precision mixed" : flags;
}

std::string SolveReport::failure() const {
  if (interrupted) return "interrupted";
  return result.converged() ? "" : "not converged: " + result.diagnosis();
}

std::string CompareReport::failure() const {
  if (interrupted) return "interrupted";
  return comparison.converged() ? "" : "no pair converged; try a higher --time-limit, or krylith solve for a diagnosis";
}

}  // namespace krylith::cli

#include "commands/compare.hpp"

#include <fmt/format.h>

#include "console.hpp"
#include "paths.hpp"
#include "system.hpp"

namespace krylith::cli {

CompareReport run_compare(const CompareArguments& arguments) {
  check_inputs(inputs_of(arguments));
  check_output("--report", arguments.report, inputs_of(arguments));
  return with_system<CompareReport>(arguments, [&]<class T>(const System<T>& system, const MatrixSource& matrix) {
    const double rtol = system.options.rtol.value_or(default_rtol<T>);
    progress::SolveLine line(rtol, system.options.max_iterations, system.options.time_limit);
    const auto follow = [&](std::string_view solver, std::string_view preconditioner, const Progress& so_far) {
      line.update(solver == "auto" ? "the automatic choice" : fmt::format("{} with {}", solver, preconditioner),
                  so_far);
      return !interrupted();
    };
    Comparison comparison = compare<T>(
        system.A, system.b, CompareOptions{system.options, system.options.time_limit, arguments.patience, follow});
    if (const auto warning = warning_of_vanished_b(system.b)) {
      for (Comparison::Entry& entry : comparison.entries) entry.warnings.push_back(*warning);
    }
    return CompareReport{
        matrix.subject(system.A), system.source_of_b, comparison, choose(system.A, system.options), rtol, interrupted(),
        system.read_seconds};
  });
}

}  // namespace krylith::cli

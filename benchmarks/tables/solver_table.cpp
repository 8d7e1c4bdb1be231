#include "tables/solver_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "system.hpp"

namespace bench {
namespace {

constexpr std::int64_t timed_iterations = 300;

/// Two CGs differ only by rounding. That can move their residuals far apart, but not their steadily falling errors.
std::string check_agreement(const Run& run, const Run& baseline) {
  const auto [fewer, more] = std::minmax(run.claim.iterations, baseline.claim.iterations);
  if (static_cast<double>(more) > 1.15 * static_cast<double>(fewer) + 1) {
    return fmt::format("it took {} iterations, but the baseline {}", run.claim.iterations, baseline.claim.iterations);
  }
  const auto [smaller, larger] = std::minmax(run.energy_error, baseline.energy_error);
  if (fewer == timed_iterations && larger > 2 * smaller) {
    return fmt::format("its error is {:.3e}, but the baseline's {:.3e}", run.energy_error, baseline.energy_error);
  }
  return "";
}

Row make_row(const Problem& problem, const std::string& contender, const Run& run) {
  return {
      .matrix = problem.name,
      .contender = contender,
      .cells = {run.claim.format, run.claim.runner, std::to_string(run.claim.iterations),
                fmt::format("{:.1e}", run.relative_residual), fmt::format("{:.3f}", 1e3 * run.set_up_seconds),
                fmt::format("{:.2f}", 1e3 * run.solve_seconds), fmt::format("{:.1f}", 1e6 * run.iteration_seconds())},
      .fault = check_solve(run)};
}

Row make_row(const Problem& problem, const std::string& contender, const Run& run, const Run& baseline) {
  Row row = make_row(problem, contender, run);
  if (row.fault.empty() && check_solve(baseline).empty()) {
    row.fault = check_agreement(run, baseline);
    row.speed_up = baseline.iteration_seconds() / run.iteration_seconds();
  }
  return row;
}

}  // namespace

SolverTable::SolverTable(const Platform& platform, bool all_kernels, bool cg_only)
    : platform_(platform),
      all_kernels_(all_kernels),
      cg_only_(cg_only),
      table_("Solver iterations",
             fmt::format("With Jacobi, in double, from zero to a relative residual of {:.0e} or {} iterations. An "
                         "iteration's time is\n"
                         "that of a whole repeated solve, residual checks included, divided by its iterations. The "
                         "baseline is the\n"
                         "textbook's CG, which is handed its inverted diagonal and never checks its true residual.",
                         rtol, timed_iterations),
             {{"Format", 6, Table::Align::left},
              {"Runner", 10, Table::Align::left},
              {"Iterations", 10},
              {"Residual", 8},
              {"Set-up, ms", 10},
              {"Solve, ms", 9},
              {"Iteration, µs", 13}}) {}

void SolverTable::add(const Problem& problem) {
  if (problem.A.rows() != problem.A.cols()) {
    table_.note(problem.name, "left out, as it isn't square");
    return;
  }
  const System system(platform_, problem, timed_iterations, /*fresh=*/false);
  if (system.is_symmetric()) {
    const Run baseline = system.run_baseline();
    table_.add(make_row(problem, "baseline", baseline));
    table_.add(make_row(problem, "cg", system.run_krylith("cg"), baseline));
    if (all_kernels_ && problem.A.executor().is_gpu()) {
      table_.add(make_row(problem, "cg, stream", system.run_krylith("cg", /*one_kernel=*/false), baseline));
    }
  } else {
    table_.note(problem.name, "no CG, as it isn't symmetric");
  }
  if (cg_only_) return;
  table_.add(make_row(problem, "bicgstab", system.run_krylith("bicgstab")));
  table_.add(make_row(problem, fmt::format("gmres({})", restart), system.run_krylith("gmres")));
}

}  // namespace bench

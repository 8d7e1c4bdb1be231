#include "tables/whole_solve_table.hpp"

#include <fmt/format.h>

#include "system.hpp"

namespace bench {
namespace {

constexpr std::int64_t iteration_limit = 10'000;

Row whole_solve_row(const Problem& problem, const std::string& contender, const Run& run) {
  return {.matrix = problem.name,
          .contender = contender,
          .cells = {run.claim.format, run.claim.runner, std::to_string(run.claim.iterations),
                    fmt::format("{:.3f}", 1e3 * run.set_up_seconds), fmt::format("{:.2f}", 1e3 * run.whole_seconds())},
          .fault = check_solve(run)};
}

}  // namespace

WholeSolveTable::WholeSolveTable(const Platform& platform)
    : platform_(platform),
      table_("Whole solves",
             fmt::format(
                 "CG with Jacobi, in double, from zero to a relative residual of {:.0e}: setting up a solver, and\n"
                 "its first solve. The baseline is handed its inverted diagonal. Both find their kernels loaded,\n"
                 "and the memory pool warm.",
                 rtol),
             {{"Format", 6, Table::Align::left},
              {"Runner", 10, Table::Align::left},
              {"Iterations", 10},
              {"Set-up, ms", 10},
              {"Whole, ms", 9}}) {}

void WholeSolveTable::add(const Problem& problem) {
  if (problem.A.rows() != problem.A.cols()) return table_.note(problem.name, "left out, as it isn't square");
  const System system(platform_, problem, iteration_limit, /*fresh=*/true);
  if (!system.is_symmetric()) return table_.note(problem.name, "left out, as it isn't symmetric");

  const Run baseline = system.run_baseline();
  if (baseline.claim.status != kl::Status::converged) {
    return table_.note(problem.name,
                       fmt::format("left out, as the baseline hasn't converged in {} iterations", iteration_limit));
  }
  table_.add(whole_solve_row(problem, "baseline", baseline));

  const Run ours = system.run_krylith("cg");
  Row row = whole_solve_row(problem, "cg", ours);
  if (row.fault.empty() && ours.claim.status != kl::Status::converged) row.fault = "only the baseline converged";
  row.speed_up = baseline.whole_seconds() / ours.whole_seconds();
  table_.add(row);
}

}  // namespace bench

#include "tables/amg_table.hpp"

#include <fmt/format.h>

#include <optional>

#include "core/memory/allocation_count.hpp"
#include "core/timing.hpp"
#include "krylith/amg.hpp"
#include "krylith/solver.hpp"
#include "system.hpp"

namespace bench {

AmgTable::AmgTable()
    : table_(
          "AMG",
          fmt::format("Default options, in double, from zero to a relative residual of {:.0e}. Set-up and refresh are\n"
                      "the solver's, packing included. Peak is the most that its set-up holds beside A, over A's size.",
                      rtol),
          {{"Levels", 6},
           {"Complexity", 10},
           {"Iterations", 10},
           {"Set-up, ms", 10},
           {"Solve, ms", 9},
           {"Refresh, ms", 11},
           {"Peak", 5}}) {}

void AmgTable::add(const Problem& problem) {
  if (problem.A.rows() != problem.A.cols()) return table_.note(problem.name, "left out, as it isn't square");
  const kl::Executor& exec = problem.A.executor();
  const Vector reference_b = problem.reference * known_solution(problem.A.rows());
  const Vector b = reference_b.to(exec);
  Vector x = Vector::uninitialized(exec, b.rows());

  std::optional<kl::Solver<double>> solver;
  kl::AmgSummary summary;
  const auto set_up = [&] {
    const Matrix A = made_anew(problem.A);
    const kl::Amg<double> M = kl::amg(A);
    solver.emplace(A, M, kl::SolveOptions{.rtol = rtol, .guess_history = 0});
    summary = M.summary();
  };
  const auto peak = static_cast<double>(kl::detail::peak_bytes_of(set_up));

  Run run;
  std::string method;
  const auto solve = [&] {
    const kl::Result result = solver->solve(b, x);
    run.claim = {result.status(), result.iterations(), result.relative_residual(), result.runner(), result.format()};
    method = result.solver();
  };
  run.set_up_seconds = median_seconds(exec, set_up, [&] { solver.reset(); });
  const double refresh_seconds = median_seconds(exec, [&] { solver->refresh(); }, [] {});
  run.solve_seconds = median_seconds(exec, solve, [&] { kl::fill(x, 0.0); });
  run.relative_residual =
      kl::norm(reference_b - problem.reference * x.to(reference_b.executor())) / kl::norm(reference_b);

  table_.add({.matrix = problem.name,
              .contender = method,
              .cells = {std::to_string(summary.levels.size()), fmt::format("{:.2f}", summary.operator_complexity),
                        std::to_string(run.claim.iterations), fmt::format("{:.1f}", 1e3 * run.set_up_seconds),
                        fmt::format("{:.2f}", 1e3 * run.solve_seconds), fmt::format("{:.1f}", 1e3 * refresh_seconds),
                        fmt::format("{:.2f}", peak / static_cast<double>(problem.A.bytes()))},
              .fault = run.claim.status == kl::Status::converged ? check_solve(run) : "it didn't converge"});
}

}  // namespace bench

#include "commands/solve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "interrupt.hpp"
#include "krylith/io.hpp"
#include "krylith/solver.hpp"
#include "paths.hpp"
#include "ranks.hpp"
#include "stopwatch.hpp"
#include "system.hpp"

namespace krylith::cli {
namespace {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

template <Scalar T>
struct Solution {
  Dense<T> x;
  Result result;
  std::string kernel;
  std::string packing;
  double setup_seconds;
  double solve_seconds;
};

template <Scalar T>
Solution<T> solve_once(const System<T>& system, const SolveArguments& arguments) {
  SolveOptions options = system.options;
  progress::SolveLine line(options.rtol.value_or(default_rtol<T>), options.max_iterations, options.time_limit);
  options.progress = [&line](const Progress& so_far) {
    line.update("", so_far);
    return !interrupted();
  };
  progress::show("setting up");
  const Dense<T> x = system.guess.clone();

  Stopwatch stopwatch(x.executor());
  const auto [A, kernel, packing] = store(system.A, arguments);
  Solver<T> solver(A, for_one_solve(std::move(options), system.b.cols()));
  const double setup_seconds = stopwatch.lap();
  const Result result = solver.solve(system.b, x);
  return {x, result, result.format() == A.name() ? kernel : "default", packing, setup_seconds, stopwatch.lap()};
}

/// The first solution, which an interrupted repeat can't spoil, with the median times of all that ran to their end.
template <Scalar T>
Solution<T> solve_repeatedly(const System<T>& system, const SolveArguments& arguments) {
  Solution<T> first = solve_once(system, arguments);
  std::vector setup_seconds = {first.setup_seconds};
  std::vector solve_seconds = {first.solve_seconds};
  for (int run = 1; run < arguments.repeat && !ranks::any(interrupted()); ++run) {
    const Solution<T> again = solve_once(system, arguments);
    if (again.result.status() == Status::cancelled) break;
    setup_seconds.push_back(again.setup_seconds);
    solve_seconds.push_back(again.solve_seconds);
  }
  first.setup_seconds = median(std::move(setup_seconds));
  first.solve_seconds = median(std::move(solve_seconds));
  return first;
}

std::string history_csv(const Result& result) {
  std::string text = "iteration,relative_residual\n";
  for (std::int64_t iteration = 0; const double residual : result.history())
    text += fmt::format("{},{}\n", iteration++, residual);
  return text;
}

template <Scalar T>
SolveReport solve_system(const System<T>& system, const MatrixSource& matrix, const SolveArguments& arguments) {
  const Solution<T> solution = solve_repeatedly(system, arguments);
  if (!arguments.output.empty()) {
    const Dense<T> x = ranks::gather(solution.x);
    if (ranks::is_first()) write_dense(arguments.output, x, writing(arguments.output, /*may_cancel=*/false));
  }
  if (!arguments.history.empty() && ranks::is_first()) write_text(arguments.history, history_csv(solution.result));
  const bool solution_is_known = system.source_of_b == RightHandSide::generated;
  std::vector<std::string> warnings = solution.result.warnings();
  if (const auto warning = warning_of_vanished_b(system.b)) warnings.push_back(*warning);
  return {.result = solution.result,
          .warnings = std::move(warnings),
          .rtol = system.options.rtol.value_or(default_rtol<T>),
          .source_of_b = system.source_of_b,
          .solution_error = solution_is_known ? std::optional(solution_error(system, solution.x)) : std::nullopt,
          .has_null_space = !system.options.null_space.empty(),
          .interrupted = ranks::any(interrupted()),
          .subject = matrix.subject(system.A),
          .format = solution.result.format(),
          .kernel = solution.kernel,
          .packing = solution.packing,
          .read_seconds = system.read_seconds,
          .setup_seconds = solution.setup_seconds,
          .solve_seconds = solution.solve_seconds};
}

void check_files(const SolveArguments& arguments) {
  std::vector<std::string> files = inputs_of(arguments);
  // x may replace the guess: that is how a solve is carried on.
  check_output("-o", arguments.output, files);
  files.push_back(arguments.guess);
  check_inputs(files);
  files.push_back(arguments.output);
  check_output("--history", arguments.history, files);
  files.push_back(arguments.history);
  check_output("--report", arguments.report, files);
}

}  // namespace

SolveReport run_solve(const SolveArguments& arguments) {
  if (ranks::is_first()) check_files(arguments);
  return with_system<SolveReport>(arguments, [&](const auto& system, const MatrixSource& matrix) {
    return solve_system(system, matrix, arguments);
  });
}

}  // namespace krylith::cli

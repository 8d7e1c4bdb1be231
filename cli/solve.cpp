#include "solve.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "console.hpp"
#include "interrupt.hpp"
#include "krylith/io.hpp"
#include "krylith/solver.hpp"
#include "paths.hpp"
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
  ProgressLine line(arguments.quiet);
  SolveOptions options = arguments.options;
  options.null_space = system.null_space;
  options.amg = system.amg;
  options.progress = [&](const Progress& progress) {
    line.update(progress);
    return !interrupted();
  };
  const Dense<T> x = system.guess.clone();

  Stopwatch stopwatch(x.executor());
  const auto [A, kernel, packing] = store(system.A, arguments);
  Solver<T> solver(A, std::move(options));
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
  for (int run = 1; run < arguments.repeat && !interrupted(); ++run) {
    const Solution<T> again = solve_once(system, arguments);
    if (again.result.status() == Status::cancelled) break;
    setup_seconds.push_back(again.setup_seconds);
    solve_seconds.push_back(again.solve_seconds);
  }
  first.setup_seconds = median(std::move(setup_seconds));
  first.solve_seconds = median(std::move(solve_seconds));
  return first;
}

template <Scalar T>
SolveReport solve_as(SystemFiles files, Stopwatch& reading, const Executor& exec, const SolveArguments& arguments) {
  // The files' text is as large as the matrix, so it goes before the solver allocates.
  const System<T> system = SystemFiles(std::move(files)).read<T>(exec);
  const double read_seconds = reading.lap();

  defer_interrupt();
  const bool solution_is_known = arguments.rhs.empty();
  if (solution_is_known && !arguments.quiet) {
    note(fmt::format("no right-hand side was given; using b = A x*, with {}", known_solution_formula));
  }
  const Solution<T> solution = solve_repeatedly(system, arguments);

  if (!arguments.output.empty()) write_dense(arguments.output, solution.x);
  if (!arguments.history.empty()) write_history(arguments.history, solution.result);
  return {.result = solution.result,
          .solution_error = solution_is_known ? std::optional(solution_error(system, solution.x)) : std::nullopt,
          .has_null_space = !system.null_space.empty(),
          .interrupted = interrupted(),
          .subject = subject_of(system.A, arguments),
          .format = solution.result.format(),
          .kernel = solution.kernel,
          .packing = solution.packing,
          .read_seconds = read_seconds,
          .setup_seconds = solution.setup_seconds,
          .solve_seconds = solution.solve_seconds};
}

void check_files(const SolveArguments& arguments) {
  check_inputs({arguments.matrix, arguments.rhs, arguments.guess, arguments.null_space, arguments.near_null_space,
                arguments.coordinates});
  // x may replace the guess: that is how a solve is carried on.
  check_output(
      "-o", arguments.output,
      {arguments.matrix, arguments.rhs, arguments.null_space, arguments.near_null_space, arguments.coordinates});
  check_output("--history", arguments.history,
               {arguments.matrix, arguments.rhs, arguments.guess, arguments.null_space, arguments.near_null_space,
                arguments.coordinates, arguments.output});
}

}  // namespace

SolveReport run_solve(const SolveArguments& arguments) {
  check_files(arguments);
  const Executor exec = choose_executor(arguments);

  Stopwatch reading(exec);
  SystemFiles files(arguments);
  return with_scalar(arguments, files.is_complex(), [&]<class T>(std::type_identity<T>) {
    return solve_as<T>(std::move(files), reading, exec, arguments);
  });
}

}  // namespace krylith::cli

#include "solve.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <complex>
#include <filesystem>
#include <utility>
#include <vector>

#include "console.hpp"
#include "interrupt.hpp"
#include "krylith/error.hpp"
#include "krylith/io.hpp"
#include "krylith/solver.hpp"
#include "system.hpp"

namespace krylith::cli {
namespace {

/// Times work on an executor, which on a GPU may still be in the queue when its call returns.
class Stopwatch {
 public:
  explicit Stopwatch(Executor exec) : exec_(std::move(exec)) { lap(); }

  double lap() {
    exec_.synchronize();
    const auto start = std::exchange(start_, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(start_ - start).count();
  }

 private:
  Executor exec_;
  std::chrono::steady_clock::time_point start_;
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

template <Scalar T>
struct Solution {
  Dense<T> x;
  Result result;
  Kernel kernel;
  double setup_seconds;
  double solve_seconds;
};

template <Scalar T>
Solution<T> solve_once(const System<T>& system, const SolveArguments& arguments) {
  ProgressLine line(arguments.quiet);
  SolveOptions options = arguments.options;
  options.progress = [&](const Progress& progress) {
    line.update(progress);
    return !interrupted();
  };
  const Dense<T> x = system.guess.clone();

  Stopwatch stopwatch(x.executor());
  const Csr<T> A = system.A.with_kernel(arguments.kernel);
  Solver<T> solver(A, std::move(options));
  const double setup_seconds = stopwatch.lap();
  const Result result = solver.solve(system.b, x);
  return {x, result, A.kernel(), setup_seconds, stopwatch.lap()};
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
Report solve_as(SystemFiles files, Stopwatch& reading, const Executor& exec, const SolveArguments& arguments) {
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
          .solution_error = solution_is_known ? std::optional(solution_error(solution.x)) : std::nullopt,
          .interrupted = interrupted(),
          .matrix = arguments.matrix,
          .rows = system.A.rows(),
          .cols = system.A.cols(),
          .nnz = system.A.nnz(),
          .precision = arguments.precision,
          .complex = is_complex<T>,
          .device = exec.name(),
          .threads = exec.threads(),
          .format = system.A.name(),
          .kernel = std::string(exec == Executor::reference() ? "eigen" : to_string(solution.kernel)),
          .read_seconds = read_seconds,
          .setup_seconds = solution.setup_seconds,
          .solve_seconds = solution.solve_seconds};
}

/// Whether writing to `output` would replace `other`, which need not exist yet.
bool overwrites(const std::filesystem::path& output, const std::filesystem::path& other) {
  namespace fs = std::filesystem;
  if (other.empty() || fs::is_other(output)) return false;
  std::error_code missing;
  return fs::equivalent(output, other, missing) ||
         fs::absolute(output).lexically_normal() == fs::absolute(other).lexically_normal();
}

/// Finds what is wrong with an output before the solve, and not after it.
void check_output(std::string_view flag, const std::string& path, std::initializer_list<std::string> to_keep) {
  if (path.empty()) return;
  if (path == "-") throw InvalidArgument(fmt::format("{} needs a file's name, not '-'", flag));
  check_writable(path);
  for (const std::string& other : to_keep) {
    if (overwrites(path, other)) {
      throw InvalidArgument(fmt::format("{} {} would overwrite {}; choose another name", flag, path, other));
    }
  }
}

void check_files(const SolveArguments& arguments) {
  const auto inputs = {arguments.matrix, arguments.rhs, arguments.guess};
  if (std::ranges::count(inputs, "-") > 1) throw InvalidArgument("only one file can come from standard input ('-')");
  // x may replace the guess: that is how a solve is carried on.
  check_output("-o", arguments.output, {arguments.matrix, arguments.rhs});
  check_output("--history", arguments.history, {arguments.matrix, arguments.rhs, arguments.guess, arguments.output});
}

}  // namespace

Report run_solve(const SolveArguments& arguments) {
  check_files(arguments);
  const Executor exec = choose_executor(arguments);

  Stopwatch reading(exec);
  SystemFiles files(arguments);
  const auto solve_in = arguments.precision == "float"
                            ? (files.is_complex() ? solve_as<std::complex<float>> : solve_as<float>)
                            : (files.is_complex() ? solve_as<std::complex<double>> : solve_as<double>);
  return solve_in(std::move(files), reading, exec, arguments);
}

}  // namespace krylith::cli

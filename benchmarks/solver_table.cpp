#include "solver_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "krylith/jacobi.hpp"
#include "krylith/solver.hpp"
#include "textbook_cg.hpp"

namespace bench {
namespace {

constexpr double rtol = 1e-8;
constexpr std::int64_t max_iterations = 300;
constexpr std::int64_t restart = 30;

/// What a solver says that it did.
struct Claim {
  kl::Status status = kl::Status::converged;
  std::int64_t iterations = 0;
  double relative_residual = 0;
  std::string runner;
  std::string format;
};

/// What was measured, and what the reference executor found in x.
struct Run {
  Claim claim;
  double set_up_seconds = 0;
  double solve_seconds = 0;
  double relative_residual = 0;
  double energy_error = 0;  ///< |x* - x| in A's norm, which CG minimises

  double iteration_seconds() const { return solve_seconds / static_cast<double>(claim.iterations); }
};

Vector known_solution(std::int64_t size) {
  std::vector<double> x(size);
  for (std::int64_t i = 0; i < size; ++i) x[i] = 1 + std::sin(static_cast<double>(i + 1)) / 2;
  return Vector::from_vector(kl::Executor::reference(), std::move(x));
}

/// A x = A x*, and the one way in which every solver is timed on it.
class System {
 public:
  System(const Platform& platform, const Problem& problem)
      : platform_(platform),
        problem_(problem),
        solution_(known_solution(problem.A.rows())),
        reference_b_(problem.reference * solution_),
        b_(reference_b_.to(problem.A.executor())) {}

  /// For a random u, u'(A x*) equals x*'(A u) only if A is symmetric.
  bool is_symmetric() const {
    const Vector u = random_vector(solution_.rows(), 2);
    const Vector Au = problem_.reference * u;
    return std::abs(kl::dot(u, reference_b_) - kl::dot(solution_, Au)) <= 1e-12 * kl::norm(solution_) * kl::norm(Au);
  }

  Run run_baseline() const {
    const Vector diagonal = inverse_diagonal(problem_.reference).to(b_.executor());
    return run([&] { return TextbookCg(platform_, problem_.A, diagonal); },
               [&](TextbookCg& cg, Vector& x) {
                 const auto [iterations, residual] = cg.solve(b_, x, rtol, max_iterations);
                 const auto status = residual <= rtol ? kl::Status::converged : kl::Status::iteration_limit;
                 return Claim{status, iterations, residual, "", "csr"};
               });
  }

  Run run_krylith(const std::string& method, bool one_kernel = true) const {
    const kl::SolveOptions options{
        .solver = method, .rtol = rtol, .max_iterations = max_iterations, .restart = restart, .one_kernel = one_kernel};
    return run([&] { return kl::Solver<double>(problem_.A, kl::jacobi(problem_.A), options); },
               [&](kl::Solver<double>& solver, Vector& x) {
                 const kl::Result result = solver.solve(b_, x);
                 return Claim{result.status(), result.iterations(), result.relative_residual(), result.runner(),
                              result.format()};
               });
  }

 private:
  Run run(auto set_up, auto solve) const {
    Run run;
    std::optional<decltype(set_up())> solver;
    run.set_up_seconds =
        median_seconds(problem_.A.executor(), [&] { solver.emplace(set_up()); }, [&] { solver.reset(); });
    Vector x = Vector::uninitialized(b_.executor(), b_.rows());
    run.solve_seconds =
        median_seconds(problem_.A.executor(), [&] { run.claim = solve(*solver, x); }, [&] { kl::fill(x, 0.0); });

    const Vector reference_x = x.to(solution_.executor());
    const Vector residual = reference_b_ - problem_.reference * reference_x;
    run.relative_residual = kl::norm(residual) / kl::norm(reference_b_);
    run.energy_error = std::sqrt(std::abs(kl::dot(solution_ - reference_x, residual)));
    return run;
  }

  const Platform& platform_;
  const Problem& problem_;
  Vector solution_;
  Vector reference_b_;
  Vector b_;
};

/// A time counts only if the solver did useful work, and told the truth about it. A NaN fails.
std::string check_solve(const Run& run) {
  constexpr double rounding = 1e-12;  // in a residual relative to |b|
  const auto& [status, iterations, claimed, runner, format] = run.claim;
  const double actual = run.relative_residual;
  if (status != kl::Status::converged && status != kl::Status::iteration_limit) {
    return fmt::format("the solve ended as {}", kl::to_string(status));
  }
  if (!(actual < 1)) return fmt::format("{} iterations didn't reduce the residual", iterations);
  if (!(std::abs(claimed - actual) <= 1e-3 * actual + rounding)) {
    return fmt::format("it reported a residual of {:.3e}, but the true one is {:.3e}", claimed, actual);
  }
  if (status == kl::Status::converged && actual > rtol + rounding) {
    return fmt::format("it claimed to converge, but the true residual is {:.3e}", actual);
  }
  return "";
}

/// Two CGs differ only by rounding. That can move their residuals far apart, but not their steadily falling errors.
std::string check_agreement(const Run& run, const Run& baseline) {
  const auto [fewer, more] = std::minmax(run.claim.iterations, baseline.claim.iterations);
  if (static_cast<double>(more) > 1.15 * static_cast<double>(fewer) + 1) {
    return fmt::format("it took {} iterations, but the baseline {}", run.claim.iterations, baseline.claim.iterations);
  }
  const auto [smaller, larger] = std::minmax(run.energy_error, baseline.energy_error);
  if (fewer == max_iterations && larger > 2 * smaller) {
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
                         rtol, max_iterations),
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
  const System system(platform_, problem);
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

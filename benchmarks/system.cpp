#include "system.hpp"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "baselines/textbook_cg.hpp"
#include "krylith/jacobi.hpp"
#include "krylith/solver.hpp"

namespace bench {

System::System(const Platform& platform, const Problem& problem, std::int64_t max_iterations, bool fresh)
    : platform_(platform),
      problem_(problem),
      max_iterations_(max_iterations),
      fresh_(fresh),
      solution_(known_solution(problem.A.rows())),
      reference_b_(problem.reference * solution_),
      b_(reference_b_.to(problem.A.executor())) {}

Run System::run(auto set_up, auto solve) const {
  Run run;
  std::optional<decltype(set_up())> solver;
  run.set_up_seconds =
      median_seconds(problem_.A.executor(), [&] { solver.emplace(set_up()); }, [&] { solver.reset(); });
  Vector x = Vector::uninitialized(b_.executor(), b_.rows());
  const auto reset = [&] {
    if (fresh_) solver.emplace(set_up());
    kl::fill(x, 0.0);
  };
  run.solve_seconds = median_seconds(problem_.A.executor(), [&] { run.claim = solve(*solver, x); }, reset);

  const Vector reference_x = x.to(solution_.executor());
  const Vector residual = reference_b_ - problem_.reference * reference_x;
  run.relative_residual = kl::norm(residual) / kl::norm(reference_b_);
  run.energy_error = std::sqrt(std::abs(kl::dot(solution_ - reference_x, residual)));
  return run;
}

// For a random u, u'(A x*) equals x*'(A u) only if A is symmetric.
bool System::is_symmetric() const {
  const Vector u = random_vector(solution_.rows(), 2);
  const Vector Au = problem_.reference * u;
  return std::abs(kl::dot(u, reference_b_) - kl::dot(solution_, Au)) <= 1e-12 * kl::norm(solution_) * kl::norm(Au);
}

Run System::run_baseline() const {
  const Vector diagonal = inverse_diagonal(problem_.reference).to(b_.executor());
  return run([&] { return TextbookCg(platform_, problem_.A, diagonal); },
             [&](TextbookCg& cg, Vector& x) {
               const auto [iterations, residual] = cg.solve(b_, x, rtol, max_iterations_);
               const auto status = residual <= rtol ? kl::Status::converged : kl::Status::iteration_limit;
               return Claim{status, iterations, residual, "", "csr"};
             });
}

Run System::run_krylith(const std::string& method, bool one_kernel) const {
  const kl::SolveOptions options{
      .solver = method, .rtol = rtol, .max_iterations = max_iterations_, .restart = restart, .one_kernel = one_kernel};
  const auto set_up = [&] {
    const Matrix A = made_anew(problem_.A);
    return kl::Solver<double>(A, kl::jacobi(A), options);
  };
  return run(set_up, [&](kl::Solver<double>& solver, Vector& x) {
    const kl::Result result = solver.solve(b_, x);
    return Claim{result.status(), result.iterations(), result.relative_residual(), result.runner(), result.format()};
  });
}

std::string check_solve(const Run& run) {
  constexpr double rounding = 1e-12;  // in a residual relative to |b|
  const auto& [status, iterations, claimed, runner, format] = run.claim;
  const double actual = run.relative_residual;
  if (status != kl::Status::converged && status != kl::Status::iteration_limit) {
    return fmt::format("the solve ended as {}", kl::to_string(status));
  }
  // A NaN fails.
  if (!(actual < 1)) return fmt::format("{} iterations didn't reduce the residual", iterations);
  if (!(std::abs(claimed - actual) <= 1e-3 * actual + rounding)) {
    return fmt::format("it reported a residual of {:.3e}, but the true one is {:.3e}", claimed, actual);
  }
  if (status == kl::Status::converged && actual > rtol + rounding) {
    return fmt::format("it claimed to converge, but the true residual is {:.3e}", actual);
  }
  return "";
}

}  // namespace bench

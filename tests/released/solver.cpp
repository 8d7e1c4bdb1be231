#include <krylith/solver.hpp>

#include <cassert>
#include <krylith/gallery.hpp>
#include <optional>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::gallery<double>("diffusion5", 8, exec);
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);
  const auto zero = [&] { return kl::Dense<double>::zeros(exec, A.cols()); };
  assert(kl::solver_names().front() == "auto" && kl::preconditioner_names().front() == "auto");

  const kl::Choice choice = kl::choose(A, {.preconditioner = "jacobi"});
  assert(choice.solver != "auto" && choice.preconditioner == "jacobi" && !choice.reason.empty());
  assert(kl::solve(A, b, zero()).converged());

  std::optional<kl::Solver<double>> solver;
  double reached = 0;
  const auto look = [&](const kl::Progress& progress) {
    if (progress.iterations > 0) reached = kl::norm(solver->current_x());
    return true;
  };
  solver =
      kl::Solver<double>(A, kl::make_preconditioner(A, {.preconditioner = "jacobi"}), {.progress = look, .batch = 1});
  solver->refresh();
  assert(solver->solve(b, zero()).converged() && reached > 0);
}

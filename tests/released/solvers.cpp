// The methods, their options and their results.

#include <algorithm>
#include <cassert>
#include <cmath>
#include <krylith/bicgstab.hpp>
#include <krylith/cg.hpp>
#include <krylith/compare.hpp>
#include <krylith/csr.hpp>
#include <krylith/direct.hpp>
#include <krylith/fgmres.hpp>
#include <krylith/gallery.hpp>
#include <krylith/gmres.hpp>
#include <krylith/idr.hpp>
#include <krylith/jacobi.hpp>
#include <krylith/lsmr.hpp>
#include <krylith/minres.hpp>
#include <krylith/null_space.hpp>
#include <krylith/result.hpp>
#include <krylith/solve_options.hpp>
#include <krylith/solver.hpp>
#include <optional>
#include <sstream>
#include <string_view>

namespace kl = krylith;

namespace {

kl::Dense<double> zero_for(const kl::Csr<double>& A) { return kl::Dense<double>::zeros(A.executor(), A.cols()); }

template <class Method>
void check_method(const kl::Csr<double>& A, std::string_view name, const kl::SolveOptions& options) {
  const auto b = kl::Dense<double>::filled(A.executor(), A.rows(), 1);
  const kl::Result plain = Method(A).solve(b, zero_for(A));
  assert(plain.converged() && plain.solver() == name && plain.preconditioner() == "none");

  Method method(A, kl::jacobi(A), options);
  assert(method.solve(b, zero_for(A)).relative_residual() <= 1e-10);
}

void check_methods(const kl::Executor& exec) {
  const auto symmetric = kl::gallery<double>("diffusion5", 8, exec);
  check_method<kl::Cg<double>>(symmetric, "cg", {.rtol = 1e-10});
  check_method<kl::Minres<double>>(symmetric, "minres", {.rtol = 1e-10});

  const auto general = kl::gallery<double>("convection7", 4, exec);
  check_method<kl::Bicgstab<double>>(general, "bicgstab", {.rtol = 1e-10});
  check_method<kl::Gmres<double>>(general, "gmres", {.rtol = 1e-10, .restart = 50});
  check_method<kl::Fgmres<double>>(general, "fgmres", {.rtol = 1e-10, .restart = 50});
  check_method<kl::Idr<double>>(general, "idr", {.rtol = 1e-10, .shadow_vectors = 2});
}

void check_lsmr(const kl::Executor& exec) {
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 1, {{0, 0, 1}, {1, 0, 1}});
  const auto b = kl::Dense<double>::from_vector(exec, {1, 3});
  const auto x = kl::Dense<double>::zeros(exec, 1);

  const kl::Result result = kl::Lsmr<double>(A).solve(b, x);
  assert(result.converged() && *result.normal_residual() <= 1e-8 && std::abs(x.to_vector()[0] - 2) < 1e-7);

  const auto M = kl::Csr<double>::from_triplets(exec, 1, 1, {{0, 0, 0.5}});
  assert(kl::Lsmr<double>(A, M, {.rtol = 1e-10}).solve(b, kl::Dense<double>::zeros(exec, 1)).converged());
}

void check_direct(const kl::Executor& exec) {
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 2, {{0, 1, 1}, {1, 0, 1}});
  const auto x = kl::Dense<double>::zeros(exec, 2);

  const kl::Result result =
      kl::Direct<double>(A, {.rtol = 1e-14}).solve(kl::Dense<double>::from_vector(exec, {3, 4}), x);
  kl::axpy(-1, kl::Dense<double>::from_vector(exec, {4, 3}), x);
  assert(result.converged() && result.solver() == "direct" && kl::norm(x) < 1e-13);
}

void check_solver(const kl::Executor& exec) {
  const auto A = kl::gallery<double>("diffusion5", 8, exec);
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);
  assert(kl::solver_names().front() == "auto" && kl::preconditioner_names().front() == "auto");

  const kl::Choice choice = kl::choose(A, {.preconditioner = "jacobi"});
  assert(choice.solver != "auto" && choice.preconditioner == "jacobi" && !choice.reason.empty());
  assert(kl::solve(A, b, zero_for(A)).converged());

  std::optional<kl::Solver<double>> solver;
  double reached = 0;
  const auto look = [&](const kl::Progress& progress) {
    if (progress.iterations > 0) reached = kl::norm(solver->current_x());
    return true;
  };
  solver =
      kl::Solver<double>(A, kl::make_preconditioner(A, {.preconditioner = "jacobi"}), {.progress = look, .batch = 1});
  solver->refresh();
  assert(solver->solve(b, zero_for(A)).converged() && reached > 0);
}

void check_solve_options(const kl::Executor& exec) {
  const auto A = kl::gallery<double>("diffusion5", 8, exec);
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);

  kl::SolveOptions options{.solver = "gmres",
                           .preconditioner = "ilut",
                           .rtol = kl::default_rtol<float>,
                           .atol = 1e-30,
                           .max_iterations = 100,
                           .restart = 20,
                           .time_limit = 600,
                           .history = true,
                           .progress =
                               [](const kl::Progress& now) {
                                 return now.iterations < 100 && now.relative_residual >= 0 && now.seconds >= 0;
                               },
                           .batch = 4,
                           .one_kernel = false,
                           .pack = false,
                           .null_space = {},
                           .allow_direct = false,
                           .mixed_precision = true,
                           .shadow_vectors = 2,
                           .amg = {.block_size = 1},
                           .block_jacobi = {.block_size = 2},
                           .factor = {.fill_limit = 5},
                           .schwarz = {.overlap = 1, .aggregates = 8}};
  assert(kl::solve(A, b, zero_for(A), options).relative_residual() <= 1e-5);

  assert(std::ranges::count(kl::option_names(), "amg.smoother") == 1);
  kl::set_option(options, "amg.smoother", "chebyshev");
  assert(options.amg.smoother == kl::AmgSmoother::chebyshev);
}

void check_result(const kl::Executor& exec) {
  const auto A = kl::gallery<double>("diffusion5", 8, exec);
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);

  const kl::Result result = kl::solve(A, b, zero_for(A), {.solver = "cg", .history = true});
  assert(result.converged() && result.status() == kl::Status::converged && result.diagnosis().empty());
  assert(std::ssize(result.history()) == result.iterations() + 1 && result.relative_residual() <= 1e-8);
  assert(result.cols() == 1 && result.column(0).converged() && !result.normal_residual() &&
         result.removed_fraction() == 0);
  assert(result.condition_estimate() >= 1 && result.warnings().empty());
  assert(!result.runner().empty() && !result.format().empty() && !result.reason().empty());
  assert(result.options().solver == result.solver() &&
         result.amg_summary().has_value() == (result.preconditioner() == "amg"));

  const kl::Result cut = kl::solve(A, b, zero_for(A), {.solver = "cg", .preconditioner = "none", .max_iterations = 2});
  const kl::Attempt attempt = cut.attempts().front();
  assert(attempt.solver == "cg" && attempt.preconditioner == "none" && attempt.reason.empty() && !attempt.cut_short);
  assert(attempt.status == kl::Status::iteration_limit && attempt.iterations == 2 && !attempt.ending.empty());
  assert(attempt.relative_residual == cut.relative_residual() && attempt.options.max_iterations == 2);

  std::ostringstream text;
  text << cut.status() << ' ' << attempt << cut;
  assert(text.str().starts_with("iteration_limit "));
  for (const kl::Status status : {kl::Status::time_limit, kl::Status::stagnated, kl::Status::breakdown,
                                  kl::Status::indefinite, kl::Status::non_finite, kl::Status::cancelled}) {
    assert(!kl::to_string(status).empty());
  }
}

void check_null_space(const kl::Executor& exec) {
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 2, {{0, 0, 1}, {0, 1, -1}, {1, 0, -1}, {1, 1, 1}});
  const auto b = kl::Dense<double>::from_vector(exec, {2, 0});
  assert(kl::NullSpace().empty());

  for (const kl::NullSpace& space : {kl::NullSpace::constant(), kl::NullSpace(kl::Dense<double>::filled(exec, 2, 3))}) {
    const auto x = kl::Dense<double>::zeros(exec, 2);
    const kl::Result result = kl::solve(A, b, x, {.null_space = space});
    assert(result.converged() && std::abs(result.removed_fraction() - std::sqrt(0.5)) < 1e-12);
    assert(std::abs(x.to_vector()[0] - 0.5) < 1e-7);
  }
}

void check_compare(const kl::Executor& exec) {
  const auto A = kl::gallery<double>("diffusion5", 8, exec);
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);
  const auto mine = [](const kl::Operator<double>& matrix) { return kl::jacobi(matrix); };
  const auto go_on = [](std::string_view solver, std::string_view, const kl::Progress&) { return !solver.empty(); };

  const kl::Comparison comparison =
      kl::compare(A, b, {{.name = "mine", .make = mine}},
                  {.solve = {.solver = "cg"}, .time_limit = 600, .patience = 1e9, .progress = go_on});
  const auto entry = std::ranges::find(comparison.entries, "mine", &kl::Comparison::Entry::preconditioner);
  assert(comparison.converged() && entry != comparison.entries.end());
  assert(entry->converged() && !entry->automatic && entry->warnings.empty());
  assert(entry->seconds() == entry->setup_seconds + entry->solve_seconds);

  std::ostringstream table;
  table << comparison;
  assert(table.str().find("mine") != std::string::npos);
}

}  // namespace

int main() {
  const auto exec = kl::Executor::best();
  check_methods(exec);
  check_lsmr(exec);
  check_direct(exec);
  check_solver(exec);
  check_solve_options(exec);
  check_result(exec);
  check_null_space(exec);
  check_compare(exec);
}

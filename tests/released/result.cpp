#include <krylith/result.hpp>

#include <cassert>
#include <krylith/gallery.hpp>
#include <krylith/solver.hpp>
#include <sstream>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::gallery<double>("diffusion5", 8, exec);
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);
  const auto zero = [&] { return kl::Dense<double>::zeros(exec, A.cols()); };

  const kl::Result result = kl::solve(A, b, zero(), {.solver = "cg", .history = true});
  assert(result.converged() && result.status() == kl::Status::converged && result.diagnosis().empty());
  assert(std::ssize(result.history()) == result.iterations() + 1 && result.relative_residual() <= 1e-8);
  assert(result.cols() == 1 && result.column(0).converged() && !result.normal_residual() &&
         result.removed_fraction() == 0);
  assert(result.condition_estimate() >= 1 && result.warnings().empty());
  assert(!result.runner().empty() && !result.format().empty() && !result.reason().empty());
  assert(result.options().solver == result.solver() &&
         result.amg_summary().has_value() == (result.preconditioner() == "amg"));

  const kl::Result cut = kl::solve(A, b, zero(), {.solver = "cg", .preconditioner = "none", .max_iterations = 2});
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

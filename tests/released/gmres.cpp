#include <krylith/gmres.hpp>

#include <cassert>
#include <krylith/gallery.hpp>
#include <krylith/jacobi.hpp>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::gallery<double>("convection7", 4, exec);
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);
  const auto zero = [&] { return kl::Dense<double>::zeros(exec, A.cols()); };

  const kl::Result plain = kl::Gmres<double>(A).solve(b, zero());
  assert(plain.converged() && plain.solver() == "gmres" && plain.preconditioner() == "none");

  kl::Gmres<double> gmres(A, kl::jacobi(A), {.rtol = 1e-10, .restart = 50});
  assert(gmres.solve(b, zero()).relative_residual() <= 1e-10);
}

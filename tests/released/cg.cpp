#include <krylith/cg.hpp>

#include <cassert>
#include <krylith/gallery.hpp>
#include <krylith/jacobi.hpp>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::gallery<double>("diffusion5", 8, exec);
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);
  const auto zero = [&] { return kl::Dense<double>::zeros(exec, A.cols()); };

  const kl::Result plain = kl::Cg<double>(A).solve(b, zero());
  assert(plain.converged() && plain.solver() == "cg" && plain.preconditioner() == "none");

  kl::Cg<double> cg(A, kl::jacobi(A), {.rtol = 1e-10});
  assert(cg.solve(b, zero()).relative_residual() <= 1e-10);
}

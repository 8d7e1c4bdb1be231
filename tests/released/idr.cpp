#include <krylith/idr.hpp>

#include <cassert>
#include <krylith/gallery.hpp>
#include <krylith/jacobi.hpp>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::gallery<double>("convection7", 4, exec);
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);
  const auto zero = [&] { return kl::Dense<double>::zeros(exec, A.cols()); };

  const kl::Result plain = kl::Idr<double>(A).solve(b, zero());
  assert(plain.converged() && plain.solver() == "idr" && plain.preconditioner() == "none");

  kl::Idr<double> idr(A, kl::jacobi(A), {.rtol = 1e-10, .shadow_vectors = 2});
  assert(idr.solve(b, zero()).relative_residual() <= 1e-10);
}

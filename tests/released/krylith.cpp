#include <krylith/krylith.hpp>

#include <cassert>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::gallery<double>("diffusion5", 8, exec);
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);
  const auto zero = [&] { return kl::Dense<double>::zeros(exec, A.cols()); };

  assert(kl::solve(kl::pack(A), b, zero()).converged());
  assert(kl::Cg<double>(kl::to_sell(A), kl::amg(A)).solve(b, zero()).converged());
  assert(kl::Gmres<double>(kl::to_dia(A), kl::ilu0(A)).solve(b, zero()).converged());
}

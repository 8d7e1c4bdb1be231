#include <krylith/lsmr.hpp>

#include <cassert>
#include <cmath>
#include <krylith/csr.hpp>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 1, {{0, 0, 1}, {1, 0, 1}});
  const auto b = kl::Dense<double>::from_vector(exec, {1, 3});
  const auto x = kl::Dense<double>::zeros(exec, 1);

  const kl::Result result = kl::Lsmr<double>(A).solve(b, x);
  assert(result.converged() && *result.normal_residual() <= 1e-8 && std::abs(x.to_vector()[0] - 2) < 1e-7);

  const auto M = kl::Csr<double>::from_triplets(exec, 1, 1, {{0, 0, 0.5}});
  assert(kl::Lsmr<double>(A, M, {.rtol = 1e-10}).solve(b, kl::Dense<double>::zeros(exec, 1)).converged());
}

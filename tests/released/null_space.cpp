#include <krylith/null_space.hpp>

#include <cassert>
#include <cmath>
#include <krylith/csr.hpp>
#include <krylith/solver.hpp>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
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

#include <krylith/direct.hpp>

#include <cassert>
#include <krylith/csr.hpp>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 2, {{0, 1, 1}, {1, 0, 1}});
  const auto x = kl::Dense<double>::zeros(exec, 2);

  const kl::Result result =
      kl::Direct<double>(A, {.rtol = 1e-14}).solve(kl::Dense<double>::from_vector(exec, {3, 4}), x);
  kl::axpy(-1, kl::Dense<double>::from_vector(exec, {4, 3}), x);
  assert(result.converged() && result.solver() == "direct" && kl::norm(x) < 1e-13);
}

#include <krylith/chebyshev.hpp>

#include <cassert>
#include <krylith/csr.hpp>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 2, {{0, 0, 4}, {0, 1, 1}, {1, 0, 1}, {1, 1, 2}});
  const auto b = kl::Dense<double>::from_vector(exec, {6, 5});
  const auto x = kl::Dense<double>::zeros(exec, 2);

  const kl::Operator<double> M = kl::chebyshev(A, {.steps = 11, .smallest_eigenvalue = 0.6, .largest_eigenvalue = 1.4});
  M.apply(b, x);
  kl::axpy(-1, kl::Dense<double>::from_vector(exec, {1, 2}), x);
  assert(M.name() == "chebyshev" && kl::norm(x) < 1e-5);
}

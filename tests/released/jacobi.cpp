#include <krylith/jacobi.hpp>

#include <cassert>
#include <krylith/csr.hpp>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 2, {{0, 0, 4}, {0, 1, 1}, {1, 0, 1}, {1, 1, 2}});
  const auto b = kl::Dense<double>::from_vector(exec, {6, 5});
  const auto x = kl::Dense<double>::zeros(exec, 2);

  const kl::Operator<double> M = kl::jacobi(A);
  M.apply(b, x);
  assert(M.name() == "jacobi" && x.to_vector() == std::vector({1.5, 2.5}));
}

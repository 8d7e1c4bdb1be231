#include <krylith/ell.hpp>

#include <cassert>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});
  const kl::Ell<double> E = kl::to_ell(A);
  assert(E.width() == 2 && E.columns().to_vector() == std::vector({0, 1, 2, -1}));
  assert(kl::to_csr(kl::transpose(E.to(kl::Executor::cpu()))).columns().to_vector() == std::vector({0, 1, 0}));
  assert(kl::conjugate_transpose(E).rows() == 3);
}

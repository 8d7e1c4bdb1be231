#include <krylith/dia.hpp>

#include <cassert>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});
  const kl::Dia<double> D = kl::to_dia(A);
  assert(D.offsets().to_vector() == std::vector({0, 2}) &&
         D.values().slice(0, 3).to_vector() == std::vector<double>({1, 3, 2}));
  assert(kl::to_csr(kl::transpose(D.to(kl::Executor::cpu()))).columns().to_vector() == std::vector({0, 1, 0}));
  assert(kl::conjugate_transpose(D).rows() == 3);
}

#include <krylith/mirror.hpp>

#include <cassert>
#include <vector>

namespace kl = krylith;

int main() {
  const auto upper = kl::Csr<double>::from_triplets(kl::Executor::best(), 2, 2, {{0, 0, 4}, {0, 1, 1}, {1, 1, 2}});

  const kl::Csr<double> A = kl::mirrored(upper, kl::Mirror::symmetric);
  assert(A.values().to_vector() == std::vector({4.0, 1.0, 1.0, 2.0}));
  assert(kl::to_string(kl::Mirror::hermitian) == "hermitian");
}

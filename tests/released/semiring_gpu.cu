#include <krylith/semiring.cuh>

#include <cassert>
#include <functional>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const kl::PatternProduct<unsigned, std::bit_xor<>> parity(
      kl::Pattern<>::from_vectors(exec, 2, 3, {0, 2, 3}, {0, 2, 1}));

  auto y = kl::Array<unsigned>::uninitialized(exec, 2);
  parity.apply(kl::Array<unsigned>::from_vector(exec, {1, 2, 5}), y);
  assert(y.to_vector() == std::vector({4U, 2U}));
}

#include <krylith/semiring.hpp>

#include <cassert>
#include <functional>
#include <vector>

namespace kl = krylith;

int main() {
  const auto A = kl::Csr<double>::from_triplets(kl::Executor::cpu(), 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});

  const kl::PatternProduct<unsigned, kl::wordwise<std::bit_xor<>>> parity(kl::pattern_of(A));
  std::vector<unsigned> x = {1, 2, 5};
  std::vector<unsigned> y(2);
  kl::pack(parity).apply(x, y);
  assert(y == std::vector({4U, 2U}));
  parity.apply_transposed(y, x);
  assert(x == std::vector({4U, 2U, 4U}));
  parity.apply_add(x, y);
  assert(y == std::vector({4U, 0U}));
  parity.apply_transposed_add(y, x);
  assert(x == std::vector({0U, 2U, 0U}));

  const std::vector<double> from = {10, 0, 1};
  std::vector<double> to(2);
  kl::SemiringProduct<double, kl::minimum, std::plus<>>(A).apply(from, to);
  assert(to == std::vector<double>({3, 3}));
  kl::SemiringProduct<double, kl::maximum, std::multiplies<>>(kl::pattern_of(A), A.values(), 0).apply(from, to);
  assert(to == std::vector<double>({10, 0}));
}

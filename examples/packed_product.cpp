// Packs a matrix, multiplies with it, and follows a change to the matrix's values.

#include <iostream>
#include <krylith/krylith.hpp>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  auto A = kl::gallery<double>("diffusion7", 20, exec);
  auto P = kl::pack(A);
  std::cout << P.describe() << '\n';

  // One new value, above the main diagonal, ends the symmetry.
  kl::fill(kl::Dense<double>::view(exec, A.values().data() + 1, 1), -0.5);
  P.refresh();
  std::cout << P.describe() << '\n';

  const auto x = kl::Dense<double>::filled(exec, A.cols(), 1.0);
  auto y = kl::Dense<double>::zeros(exec, A.rows());
  P.apply(x, y);

  const double size = kl::norm(y);
  A.apply(-1.0, x, 1.0, y);  // y -= A x
  const double difference = kl::norm(y) / size;
  std::cout << "it differs from CSR's product by " << difference << '\n';
  return difference < 1e-12 ? 0 : 1;
}

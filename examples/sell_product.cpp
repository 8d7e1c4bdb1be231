// Converts a CSR matrix to SELL-P on the GPU, or on the CPU if there is none, and multiplies.

#include <iostream>
#include <krylith/krylith.hpp>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::gallery<double>("mesh", 20'000, exec);

  // Sorting each 256 rows by length leaves less to pad. y still comes out in A's order.
  const auto S = kl::to_sell(A, {.slice = 32, .threads_per_row = 2, .sort_window = 256});
  std::cout << "on " << exec.name() << ": " << S.describe() << '\n';

  const auto x = kl::Dense<double>::filled(exec, A.cols(), 1.0);
  auto y = kl::Dense<double>::zeros(exec, A.rows());
  S.apply(x, y);

  const double size = kl::norm(y);
  A.apply(-1.0, x, 1.0, y);  // y -= A x
  const double difference = kl::norm(y) / size;
  std::cout << "it differs from CSR's product by " << difference << '\n';
  return difference < 1e-12 ? 0 : 1;
}

// Wraps CSR arrays that the program already has, moves them to the GPU if there is one, and multiplies.

#include <iostream>
#include <krylith/krylith.hpp>
#include <vector>

namespace kl = krylith;

int main() {
  // 4 1 0
  // 2 5 1
  // 0 3 6
  const std::vector<int> row_offsets = {0, 2, 5, 7};
  const std::vector<int> columns = {0, 1, 0, 1, 2, 1, 2};
  const std::vector<double> values = {4, 1, 2, 5, 1, 3, 6};
  const std::vector<double> vector = {1, 2, 3};

  // Views copy nothing. Arrays that are on the GPU already are viewed likewise, with Executor::cuda().
  const auto host = kl::Executor::cpu();
  const auto host_A = kl::Csr<double>::view(host, 3, 3, row_offsets.data(), columns.data(), values.data());
  const auto host_x = kl::Dense<double>::view(host, vector.data(), 3);

  // Data changes executor only through `to`.
  const auto exec = kl::Executor::best();
  const auto A = host_A.to(exec);
  const auto x = host_x.to(exec);
  auto y = kl::Dense<double>::zeros(exec, 3);
  A.apply(x, y);

  const std::vector<double> product = y.to_vector();
  std::cout << "on " << exec.name() << ", A x =";
  for (const double entry : product) std::cout << ' ' << entry;
  std::cout << '\n';
  return product == std::vector<double>{6, 15, 24} ? 0 : 1;
}

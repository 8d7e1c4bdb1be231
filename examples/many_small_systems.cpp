// A batch: 1,000 systems on one pattern, each with its own shift on the diagonal.

#include <algorithm>
#include <iostream>
#include <krylith/krylith.hpp>

namespace kl = krylith;

int main() try {
  const auto exec = kl::Executor::best();
  const auto A = kl::gallery<double>("diffusion5", 6, exec);
  constexpr int count = 1000;

  const auto offsets = A.row_offsets().to_vector();
  const auto columns = A.columns().to_vector();
  const auto own = A.values().to_vector();
  std::vector<double> values;
  for (int system = 0; system < count; ++system) {
    for (int i = 0; i < A.rows(); ++i) {
      for (int k = offsets[i]; k < offsets[i + 1]; ++k) values.push_back(own[k] + (columns[k] == i ? system : 0));
    }
  }

  const auto b = kl::Dense<double>::filled(exec, A.rows(), count, 1.0);
  const auto x = kl::Dense<double>::uninitialized(exec, A.rows(), count);
  const kl::BatchResult result = kl::solve_batch(A, kl::Dense<double>::from_vector(exec, values, count), b, x);
  std::cout << "the largest relative residual is " << std::ranges::max(result.relative_residuals) << '\n';
  return result.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

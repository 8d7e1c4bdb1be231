// Shortest paths by Bellman and Ford's method: each min-plus product lets paths grow by one road.

#include <iostream>
#include <krylith/semiring.hpp>
#include <limits>
#include <vector>

namespace kl = krylith;

int main() try {
  // Each road is {to, from, length}. For a GPU, include semiring.cuh and keep the distances in a kl::Array.
  const auto roads = kl::Csr<double>::from_triplets(
      kl::Executor::cpu(), 6, 6, {{1, 0, 7}, {2, 0, 2}, {1, 2, 3}, {3, 1, 1}, {3, 2, 8}, {4, 3, 4}, {0, 5, 1}});
  const kl::SemiringProduct<double, kl::minimum, std::plus<>> extend(roads);

  constexpr double unreached = std::numeric_limits<double>::infinity();
  std::vector<double> distances(6, unreached);
  distances[0] = 0;
  for (std::vector<double> before; before != distances;) {
    before = distances;
    extend.apply_add(before, distances);  // distances[i] = min(distances[i], length of j to i + before[j])
  }

  for (const double distance : distances) std::cout << distance << ' ';
  std::cout << '\n';
  return distances == std::vector<double>{0, 5, 2, 6, 10, unreached} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

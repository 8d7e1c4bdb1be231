#include <krylith/rigid_body_modes.hpp>

#include <cassert>
#include <vector>

namespace kl = krylith;

int main() {
  const auto nodes = kl::Dense<double>::from_vector(kl::Executor::best(), {0, 2, 0, 0}, 2);
  const kl::Dense<double> modes = kl::rigid_body_modes(nodes);
  assert(modes.rows() == 4 && modes.cols() == 3);
  assert(modes.column(0).to_vector() == std::vector<double>({1, 0, 1, 0}));
  assert(kl::dot(modes.column(1), modes.column(2)) == 0 && kl::dot(modes.column(2), modes.column(2)) == 2);
}

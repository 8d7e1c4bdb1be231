#include <krylith/gallery.hpp>

#include <algorithm>
#include <cassert>
#include <cstdint>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  assert(std::ranges::count(kl::gallery_names(), "diffusion7") == 1);

  const auto A = kl::gallery<float, std::int64_t>("diffusion7", 3, exec);
  assert(A.rows() == 27 && A.nnz() == 135 && kl::gallery_pattern("diffusion7", 3, exec).nnz() == 135);

  const kl::Dense<double> nodes = kl::gallery_coordinates<double>("elasticity", 3, exec);
  assert(nodes.cols() == 3 && 3 * nodes.rows() == kl::gallery<double>("elasticity", 3, exec).rows());
}

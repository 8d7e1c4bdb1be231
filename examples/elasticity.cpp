// A loaded cube that is clamped at its base, and grows stiffer step by step: AMG with rigid-body modes.

#include <iostream>
#include <krylith/krylith.hpp>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  constexpr int cells = 8;
  auto A = kl::gallery<double>("elasticity", cells, exec);
  const auto coordinates = kl::gallery_coordinates<double>("elasticity", cells, exec);  // a row for each node

  const kl::Amg<double> M = kl::amg(A, {.near_null_space = kl::rigid_body_modes(coordinates)});
  std::cout << M.summary() << '\n';

  kl::Cg<double> cg(A, M);
  const auto load = kl::Dense<double>::filled(exec, A.rows(), 1e-3);
  auto displacement = kl::Dense<double>::zeros(exec, A.rows());
  for (int step = 0; step < 3; ++step) {
    const kl::Result result = cg.solve(load, displacement);
    std::cout << result << '\n';
    if (!result.converged() || result.iterations() > 20) return 1;

    kl::scale(1.5, kl::Dense<double>::view(exec, A.values().data(), A.nnz()));
    cg.refresh();
  }
}

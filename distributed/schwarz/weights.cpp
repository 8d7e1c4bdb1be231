#include <cmath>

#include "distributed/schwarz/overlap.hpp"
#include "krylith/solver.hpp"

namespace krylith::detail::distributed {
namespace {

/// Calls visit(column, conductance) for the entries beside the diagonal.
template <class Visit>
void for_each_link(const HostCsr& A, std::int64_t i, const Visit& visit) {
  for (std::int64_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
    const double size = std::abs(A.values[k]);
    if (A.columns[k] != i && std::isfinite(size)) visit(A.columns[k], size);
  }
}

/// Solves the graph's Laplace equation on the ghost rows, with 1 on the rank's own rows and 0 beyond the subdomain.
std::vector<double> harmonic_extension(const Overlap& overlap, const HostCsr& own_rows, const HostCsr& subdomain,
                                       const Executor& exec) {
  const std::vector<double> conductances = overlap.rows.fetch([&](std::int32_t i) {
    double sum = 0;
    for_each_link(own_rows, i, [&](std::int64_t /*j*/, double size) { sum += size; });
    return sum > 0 ? sum : 1;
  });
  const std::int64_t ghosts = std::ssize(conductances);
  const std::int64_t own_end = overlap.below + own_rows.rows;

  std::vector<Triplet<double>> entries;
  std::vector<double> rhs(ghosts);
  for (std::int64_t g = 0; g < ghosts; ++g) {
    entries.push_back({g, g, conductances[g]});
    for_each_link(subdomain, g < overlap.below ? g : g + own_rows.rows, [&](std::int64_t j, double size) {
      if (j >= overlap.below && j < own_end) {
        rhs[g] += size;
      } else {
        entries.push_back({g, j < own_end ? j : j - own_rows.rows, -size});
      }
    });
  }
  const auto x = Dense<double>::zeros(exec, ghosts);
  // Any weights give a valid preconditioner, so this needn't converge.
  solve(Csr<double>::from_triplets(exec, ghosts, ghosts, entries), Dense<double>::from_vector(exec, std::move(rhs)), x,
        {.preconditioner = "jacobi", .rtol = 1e-5, .max_iterations = 100, .pack = false});
  std::vector<double> weights = x.to_vector();
  for (double& weight : weights) weight = std::clamp(weight, 0.0, 1.0);
  return weights;
}

}  // namespace

std::vector<double> subdomain_weights(const Overlap& overlap, const HostCsr& own_rows, const HostCsr& subdomain,
                                      const Executor& exec) {
  const Routes& routes = overlap.rows;
  std::vector<double> weights = harmonic_extension(overlap, own_rows, subdomain, exec);

  std::vector<double> own(own_rows.rows, 1);
  const std::vector<double> elsewhere = routes.send_back(weights.data());
  for (std::size_t k = 0; k < elsewhere.size(); ++k) own[routes.wanted()[k]] += elsewhere[k] * elsewhere[k];
  for (double& weight : own) weight = 1 / std::sqrt(weight);

  const std::vector<double> factors = routes.fetch([&](std::int32_t i) { return own[i]; });
  for (std::size_t g = 0; g < weights.size(); ++g) weights[g] *= factors[g];
  weights.insert(weights.begin() + overlap.below, own.begin(), own.end());
  return weights;
}

}  // namespace krylith::detail::distributed

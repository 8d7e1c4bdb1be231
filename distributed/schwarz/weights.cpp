#include "distributed/schwarz/weights.hpp"

#include <cmath>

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

/// The ghosts' temperatures, between 1 on the rank's own rows and 0 beyond the subdomain.
std::vector<double> fading(const Overlap& overlap, const HostCsr& own_rows, const HostCsr& subdomain,
                           const Executor& exec) {
  const std::vector<double> conductances = overlap.rows.fetch([&](std::int32_t i) {
    double sum = 0;
    for_each_link(own_rows, i, [&](std::int64_t /*j*/, double size) { sum += size; });
    return sum > 0 ? sum : 1;
  });
  const std::int64_t ghosts = std::ssize(conductances);
  const std::int64_t own_end = overlap.below + own_rows.rows;

  std::vector<Triplet<double>> entries;
  std::vector<double> heat(ghosts);
  for (std::int64_t g = 0; g < ghosts; ++g) {
    entries.push_back({g, g, conductances[g]});
    for_each_link(subdomain, g < overlap.below ? g : g + own_rows.rows, [&](std::int64_t j, double size) {
      if (j >= overlap.below && j < own_end) {
        heat[g] += size;
      } else {
        entries.push_back({g, j < own_end ? j : j - own_rows.rows, -size});
      }
    });
  }
  const auto x = Dense<double>::zeros(exec, ghosts);
  // Any weights give a valid preconditioner, so this needn't converge.
  solve(Csr<double>::from_triplets(exec, ghosts, ghosts, entries), Dense<double>::from_vector(exec, std::move(heat)), x,
        {.preconditioner = "jacobi", .rtol = 1e-5, .max_iterations = 100, .pack = false});
  std::vector<double> temperatures = x.to_vector();
  for (double& temperature : temperatures) temperature = std::clamp(temperature, 0.0, 1.0);
  return temperatures;
}

}  // namespace

std::vector<double> subdomain_weights(const Overlap& overlap, const HostCsr& own_rows, const HostCsr& subdomain,
                                      const Executor& exec) {
  const Routes& routes = overlap.rows;
  std::vector<double> weights = fading(overlap, own_rows, subdomain, exec);

  std::vector<double> own(own_rows.rows, 1);
  const std::vector<double> elsewhere = routes.send_back(weights);
  for (std::size_t k = 0; k < elsewhere.size(); ++k) own[routes.wanted()[k]] += elsewhere[k] * elsewhere[k];
  for (double& weight : own) weight = 1 / std::sqrt(weight);

  const std::vector<double> factors = routes.fetch([&](std::int32_t i) { return own[i]; });
  for (std::size_t g = 0; g < weights.size(); ++g) weights[g] *= factors[g];
  weights.insert(weights.begin() + overlap.below, own.begin(), own.end());
  return weights;
}

}  // namespace krylith::detail::distributed

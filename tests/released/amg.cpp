#include <krylith/amg.hpp>

#include <cassert>
#include <krylith/cg.hpp>
#include <krylith/gallery.hpp>
#include <sstream>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::gallery<double>("diffusion5", 32, exec);
  const auto ones = kl::Dense<double>::filled(exec, A.rows(), 1);
  const kl::Amg<double> M = kl::amg(A, {.block_size = 1,
                                        .near_null_space = ones,
                                        .coarsening = kl::AmgCoarsening::aggregation,
                                        .strength = 0.1,
                                        .smoother = kl::AmgSmoother::l1_jacobi,
                                        .smoothing_steps = 2,
                                        .precision = kl::AmgPrecision::in_double,
                                        .coarsest_rows = 50});
  assert(kl::Cg<double>(A, M).solve(ones, kl::Dense<double>::zeros(exec, A.rows())).converged());

  const kl::AmgSummary summary = M.summary();
  assert(summary.levels.front().rows == A.rows() && summary.levels.front().nnz == A.nnz() &&
         summary.levels.back().rows <= 50);
  assert(summary.grid_complexity > 1 && summary.operator_complexity > 1 && summary.bytes > 0);
  assert(summary.block_size == 1 && summary.warnings.empty() && kl::to_string(summary.coarsening) == "aggregation");
  assert(kl::to_string(summary.smoother) == "l1-jacobi" && kl::to_string(summary.precision) == "double");

  std::ostringstream table;
  table << summary;
  assert(!table.str().empty());
}

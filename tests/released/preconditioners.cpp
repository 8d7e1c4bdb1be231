// The preconditioners and their options.

#include <cassert>
#include <krylith/amg.hpp>
#include <krylith/block_jacobi.hpp>
#include <krylith/cg.hpp>
#include <krylith/chebyshev.hpp>
#include <krylith/csr.hpp>
#include <krylith/factor_options.hpp>
#include <krylith/fsai.hpp>
#include <krylith/gallery.hpp>
#include <krylith/ic.hpp>
#include <krylith/identity.hpp>
#include <krylith/ilu.hpp>
#include <krylith/jacobi.hpp>
#include <krylith/rigid_body_modes.hpp>
#include <sstream>
#include <string_view>
#include <vector>

namespace kl = krylith;

namespace {

/// It takes (1, 2) to (6, 5).
kl::Csr<double> two_by_two(const kl::Executor& exec) {
  return kl::Csr<double>::from_triplets(exec, 2, 2, {{0, 0, 4}, {0, 1, 1}, {1, 0, 1}, {1, 1, 2}});
}

/// Each of these preconditioners is exact on so small a matrix.
void check_inverse(const kl::Operator<double>& M, std::string_view name) {
  const kl::Executor& exec = M.executor();
  const auto x = kl::Dense<double>::zeros(exec, 2);
  M.apply(kl::Dense<double>::from_vector(exec, {6, 5}), x);
  kl::axpy(-1, kl::Dense<double>::from_vector(exec, {1, 2}), x);
  assert(M.name() == name && kl::norm(x) < 1e-5);
}

void check_diagonal(const kl::Executor& exec) {
  const auto A = two_by_two(exec);
  const auto b = kl::Dense<double>::from_vector(exec, {6, 5});
  const auto x = kl::Dense<double>::zeros(exec, 2);

  const kl::Operator<double> none = kl::identity(A);
  none.apply(b, x);
  assert(none.name() == "none" && x.to_vector() == b.to_vector());

  const kl::Operator<double> M = kl::jacobi(A);
  M.apply(b, x);
  assert(M.name() == "jacobi" && x.to_vector() == std::vector({1.5, 2.5}));
}

void check_approximate_inverses(const kl::Executor& exec) {
  const auto A = two_by_two(exec);
  check_inverse(kl::block_jacobi(A, {.block_size = 2}), "block-jacobi");
  check_inverse(kl::chebyshev(A, {.steps = 11, .smallest_eigenvalue = 0.6, .largest_eigenvalue = 1.4}), "chebyshev");
  check_inverse(kl::fsai(A), "fsai");
  check_inverse(kl::ic0(A, {.ordering = kl::Ordering::rcm}), "ic0");
  check_inverse(kl::ilu0(A), "ilu0");
  check_inverse(kl::ilut(A, {.drop_tolerance = 1e-6}), "ilut");
}

void check_factor_options(const kl::Executor& exec) {
  const kl::FactorOptions options{.equilibration = false,
                                  .matching = false,
                                  .ordering = kl::Ordering::natural,
                                  .drop_tolerance = 0,
                                  .fill_limit = 2,
                                  .pivot_threshold = 0.1};
  assert(options != kl::FactorOptions{});
  assert(kl::to_string(kl::Ordering::automatic) == "auto" && kl::to_string(kl::Ordering::amd) == "amd");
  check_inverse(kl::ilut(two_by_two(exec), options), "ilut");
}

void check_amg(const kl::Executor& exec) {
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

void check_rigid_body_modes() {
  const auto nodes = kl::Dense<double>::from_vector(kl::Executor::best(), {0, 2, 0, 0}, 2);
  const kl::Dense<double> modes = kl::rigid_body_modes(nodes);
  assert(modes.rows() == 4 && modes.cols() == 3);
  assert(modes.column(0).to_vector() == std::vector<double>({1, 0, 1, 0}));
  assert(kl::dot(modes.column(1), modes.column(2)) == 0 && kl::dot(modes.column(2), modes.column(2)) == 2);
}

}  // namespace

int main() {
  const auto exec = kl::Executor::best();
  check_diagonal(exec);
  check_approximate_inverses(exec);
  check_factor_options(exec);
  check_amg(exec);
  check_rigid_body_modes();
}

#include <krylith/factor_options.hpp>

#include <cassert>
#include <krylith/csr.hpp>
#include <krylith/ilu.hpp>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 2, {{0, 0, 4}, {0, 1, 1}, {1, 0, 1}, {1, 1, 2}});
  const auto b = kl::Dense<double>::from_vector(exec, {6, 5});
  const auto x = kl::Dense<double>::zeros(exec, 2);

  const kl::FactorOptions options{.equilibration = false,
                                  .matching = false,
                                  .ordering = kl::Ordering::natural,
                                  .drop_tolerance = 0,
                                  .fill_limit = 2,
                                  .pivot_threshold = 0.1};
  assert(options != kl::FactorOptions{});
  assert(kl::to_string(kl::Ordering::automatic) == "auto" && kl::to_string(kl::Ordering::amd) == "amd");

  const kl::Operator<double> M = kl::ilut(A, options);
  M.apply(b, x);
  kl::axpy(-1, kl::Dense<double>::from_vector(exec, {1, 2}), x);
  assert(M.name() == "ilut" && kl::norm(x) < 1e-5);
}

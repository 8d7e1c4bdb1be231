#include <krylith/solve_options.hpp>

#include <algorithm>
#include <cassert>
#include <krylith/gallery.hpp>
#include <krylith/solver.hpp>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::gallery<double>("diffusion5", 8, exec);
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);
  const auto zero = [&] { return kl::Dense<double>::zeros(exec, A.cols()); };

  kl::SolveOptions options{.solver = "gmres",
                           .preconditioner = "ilut",
                           .rtol = kl::default_rtol<float>,
                           .atol = 1e-30,
                           .max_iterations = 100,
                           .restart = 20,
                           .time_limit = 600,
                           .history = true,
                           .progress =
                               [](const kl::Progress& now) {
                                 return now.iterations < 100 && now.relative_residual >= 0 && now.seconds >= 0;
                               },
                           .batch = 4,
                           .one_kernel = false,
                           .pack = false,
                           .null_space = {},
                           .allow_direct = false,
                           .mixed_precision = true,
                           .shadow_vectors = 2,
                           .amg = {.block_size = 1},
                           .block_jacobi = {.block_size = 2},
                           .factor = {.fill_limit = 5},
                           .schwarz = {.overlap = 1, .aggregates = 8}};
  assert(kl::solve(A, b, zero(), options).relative_residual() <= 1e-5);

  assert(std::ranges::count(kl::option_names(), "amg.smoother") == 1);
  kl::set_option(options, "amg.smoother", "chebyshev");
  assert(options.amg.smoother == kl::AmgSmoother::chebyshev);
}

// Each line of the input is NAME=VALUE. Options are either refused, or give an honest solve.

#include <cstddef>
#include <sstream>

#include "fuzz/reading.hpp"
#include "krylith/krylith.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  namespace kl = krylith;
  static const kl::Executor exec = kl::Executor::cpu(1);
  static const auto A = kl::gallery<double>("diffusion5", 6, exec);
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);
  const auto x = kl::Dense<double>::zeros(exec, A.rows());
  try {
    kl::SolveOptions options;
    std::istringstream lines(std::string(data, size));
    for (std::string name, value; getline(lines, name, '=') && getline(lines, value);)
      kl::set_option(options, name, value);
    options.progress = [](const kl::Progress& progress) { return progress.iterations < 100; };
    const kl::Result result = kl::solve(A, b, x, options);
    const double tolerance = std::max(options.rtol.value_or(kl::default_rtol<double>), options.atol / kl::norm(b));
    kl::test::require(kl::test::are_finite(x.to_vector()), "x is finite");
    kl::test::require(!result.converged() || result.relative_residual() <= tolerance, "a success meets the tolerance");
  } catch (const kl::InvalidArgument& error) {
    kl::test::require(*error.what() != '\0', "a refusal gives its cause");
  }
  return 0;
}

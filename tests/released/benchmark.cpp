#include <krylith/benchmark.hpp>

#include <cassert>
#include <krylith/gallery.hpp>
#include <sstream>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::gallery<double>("diffusion5", 8, exec);

  const kl::Benchmark results =
      kl::benchmark(A, {{.name = "mine", .product = A}}, {.kernels = false, .formats = false});
  assert(results.passed() && results.skipped.empty() && results.timings.front().speed_up == 1);

  const kl::Benchmark::Timing& mine = results.timings.back();
  assert(mine.format == "csr" && mine.kernel == "mine" && mine.bytes == A.bytes() && mine.fault.empty());
  assert(mine.microseconds > 0 && mine.gigabytes_per_second > 0 && mine.lanes == 0 && !mine.automatic);

  std::ostringstream table;
  table << results;
  assert(table.str().find("mine") != std::string::npos);
}

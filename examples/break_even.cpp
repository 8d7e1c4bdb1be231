// Times a thread a row against a warp a row as the rows grow, and prints the length from which the warp wins.
// Usage: break_even [ENTRIES]

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <krylith/krylith.hpp>
#include <vector>

namespace kl = krylith;

namespace {

/// A band of `length` diagonals.
kl::Csr<double> band(const kl::Executor& exec, int rows, int length) {
  std::vector<int> offsets(rows + 1);
  std::vector<int> columns;
  for (int i = 0; i < rows; ++i) {
    for (int j = i; j < i + length; ++j) columns.push_back(j);
    offsets[i + 1] = offsets[i] + length;
  }
  return kl::Csr<double>::from_vectors(exec, rows, rows + length, offsets, columns,
                                       std::vector<double>(columns.size(), 1));
}

}  // namespace

int main(int argc, char** argv) {
  const auto exec = kl::Executor::best();
  const int entries = argc > 1 ? std::atoi(argv[1]) : 1 << 24;  // NOLINT(*-unchecked-string-to-number-conversion)
  if (!exec.is_gpu()) std::puts("There is no GPU, so one running sum a row stands against several.");
  std::printf("%10s%14s%14s\n", "row length", "thread, us", "warp, us");

  int break_even = 0;
  for (const int length : {2, 4, 8, 12, 16, 24, 32, 48, 64, 128, 256}) {
    const auto A = band(exec, std::max(entries / length, 1), length);
    const kl::Benchmark results = kl::benchmark(
        A, {{"thread", A.with_kernel(kl::Kernel::scalar)}, {"warp", A.with_kernel(kl::Kernel::vector, {.lanes = 32})}},
        {.kernels = false, .formats = false});
    if (!results.passed()) return 1;

    const double thread = results.timings.end()[-2].microseconds;
    const double warp = results.timings.back().microseconds;
    std::printf("%10d%14.1f%14.1f\n", length, thread, warp);
    if (thread <= warp) {
      break_even = 0;
    } else if (break_even == 0) {
      break_even = length;
    }
  }
  if (break_even == 0) {
    std::puts("A warp a row doesn't win at the longest rows.");
  } else {
    std::printf("A warp a row wins from %d entries a row.\n", break_even);
  }
}

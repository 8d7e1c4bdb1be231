// krylith_bench_growth cpu|cuda SMALL LARGE
// How time and memory grow from one gallery matrix to a larger one, such as diffusion7:100 and diffusion7:215.

#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <limits>
#include <optional>

#include "core/memory/allocation_count.hpp"
#include "core/timing.hpp"
#include "krylith/krylith.hpp"

namespace kl = krylith;

namespace {

struct Cost {
  std::string_view step;
  double seconds;
  double bytes;
};

double status_bytes(std::string_view key) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != key;) status.ignore(std::numeric_limits<int>::max(), '\n');
  double kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

/// The most that `work` adds to the process's resident memory, and to its arrays on a GPU.
double peak_bytes(const kl::Executor& exec, const std::function<void()>& work) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;  // which resets the peak
  const double before = status_bytes("VmRSS:");
  const auto arrays = static_cast<double>(kl::detail::peak_bytes_of(work));
  return status_bytes("VmHWM:") - before + (exec.is_gpu() ? arrays : 0);
}

Cost cost_of(std::string_view step, const kl::Executor& exec, const std::function<void()>& work) {
  const double seconds = kl::detail::median_seconds(exec, work, [] {});
  return {step, seconds, peak_bytes(exec, work)};
}

Cost cost_of_reading(const kl::Csr<double>& A) {
  const auto path = std::filesystem::temp_directory_path() / fmt::format("krylith-growth-{}.mtx", getpid());
  kl::write_matrix(path, A);
  const Cost cost = cost_of("Reading", A.executor(), [&] { kl::read_matrix<double>(path, A.executor()); });
  std::filesystem::remove(path);
  return cost;
}

/// Its memory is that of a whole solver.
Cost cost_of_iteration(const kl::Csr<double>& A) {
  const kl::Executor& exec = A.executor();
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);
  const auto x = kl::Dense<double>::zeros(exec, A.rows());
  std::optional<kl::Cg<double>> cg;
  std::int64_t iterations = 0;
  const auto solve = [&] { iterations = cg->solve(b, x).iterations(); };
  const double bytes = peak_bytes(exec, [&] {
    cg.emplace(A, kl::jacobi(A), kl::SolveOptions{.max_iterations = 200});
    solve();
  });
  const double seconds = kl::detail::median_seconds(exec, solve, [&] { kl::fill(x, 0); });
  return {"A CG iteration", seconds / static_cast<double>(iterations), bytes};
}

std::vector<Cost> costs_of(const std::string& matrix, const kl::Executor& exec) {
  const std::size_t colon = matrix.find(':');
  const auto A = kl::gallery<double>(matrix.substr(0, colon), std::stoll(matrix.substr(colon + 1)), exec);
  fmt::print("{} has {} rows and {} entries.\n", matrix, A.rows(), A.nnz());
  return {cost_of_reading(A), cost_of("`to_sell`", exec, [&] { kl::to_sell(A); }),
          cost_of("`pack`", exec, [&] { kl::pack(A); }), cost_of("`amg`", exec, [&] { kl::amg(A); }),
          cost_of_iteration(A)};
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 3 || (words[0] != "cpu" && words[0] != "cuda"))
    throw kl::InvalidArgument("give cpu or cuda, then two gallery matrices as NAME:SIZE");
  const kl::Executor exec = words[0] == "cpu" ? kl::Executor::cpu() : kl::Executor::cuda();
  const std::vector<Cost> small = costs_of(words[1], exec);
  const std::vector<Cost> large = costs_of(words[2], exec);
  fmt::print("\n| Step | Small, ms | Large, ms | Growth | Small, MB | Large, MB | Growth |\n");
  fmt::print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |\n");
  for (std::size_t k = 0; k < small.size(); ++k) {
    fmt::print("| {} | {:.2f} | {:.2f} | {:.1f} | {:.0f} | {:.0f} | {:.1f} |\n", small[k].step, 1e3 * small[k].seconds,
               1e3 * large[k].seconds, large[k].seconds / small[k].seconds, 1e-6 * small[k].bytes,
               1e-6 * large[k].bytes, large[k].bytes / small[k].bytes);
  }
} catch (const std::exception& error) {
  std::cerr << "krylith_bench_growth: " << error.what() << '\n';
  return 2;
}

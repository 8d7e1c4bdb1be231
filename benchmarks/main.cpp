// Times Krylith's products and solver iterations beside their baselines, and prints the ratios as Markdown.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "krylith/error.hpp"
#include "tables/amg_table.hpp"
#include "tables/choice_tables.hpp"
#include "tables/format_table.hpp"
#include "tables/pattern_table.hpp"
#include "tables/solver_table.hpp"
#include "tables/spgemm_table.hpp"
#include "tables/spmm_table.hpp"
#include "tables/spmv_table.hpp"
#include "tables/whole_solve_table.hpp"

namespace bench {
namespace {

struct Options {
  std::vector<std::string> matrices;
  std::vector<std::string> only;
  std::string device = "auto";
  std::int64_t pattern_rows = 0;
  bool all_kernels = false;
  bool cg_only = false;
};

/// The matrices of the tables.
struct Suite {
  std::vector<std::string> products;
  std::vector<std::string> solvers;
  std::vector<std::string> whole_solves;
  std::vector<std::string> amg;
  std::vector<std::string> choices;
  std::vector<std::string> columns;
  std::vector<std::string> mixed;
  std::vector<std::string> squares;
  std::int64_t pattern_rows = 0;
};

Suite default_suite(const kl::Executor& exec) {
  if (exec.is_gpu()) {
    return {
        .products = {"diffusion5:4096", "diffusion7:256", "diffusion27:160", "block3:80", "mesh:4000000", "rmat:22"},
        .solvers = {"diffusion7:22", "diffusion7:48", "diffusion7:100", "diffusion7:256", "diffusion27:160",
                    "block3:80", "mesh:4000000"},
        .whole_solves = {"diffusion7:22", "diffusion7:48", "diffusion7:100", "block3:80", "mesh:4000000"},
        .amg = {"diffusion7:100", "diffusion7:256", "poisson7:256", "diffusion5:4096", "diffusion27:160", "block3:80",
                "mesh:4000000"},
        .choices = {"diffusion7:22", "diffusion7:48", "diffusion7:100", "diffusion7:256", "poisson7:256",
                    "diffusion5:512", "diffusion5:4096", "diffusion27:160", "block3:80", "mesh:4000000",
                    "elasticity:60", "convection7:100", "convection7:256"},
        .columns = {"mesh:4000000"},
        .mixed = {"diffusion7:256"},
        .squares = {"diffusion7:160", "diffusion27:80", "block3:40", "mesh:1000000"},
        .pattern_rows = 20'000'000};
  }
  return {.products = {"diffusion5:1024", "diffusion7:64", "diffusion27:40", "block3:20", "mesh:100000", "rmat:18"},
          .solvers = {"diffusion7:22", "diffusion7:64", "diffusion27:40", "block3:20", "mesh:100000"},
          .whole_solves = {"diffusion7:22", "diffusion7:64"},
          .amg = {"diffusion7:64", "diffusion27:40", "block3:20", "mesh:100000"},
          .choices = {"diffusion7:22", "diffusion7:64", "diffusion5:512", "mesh:100000", "convection7:64"},
          .columns = {"mesh:100000"},
          .mixed = {"diffusion7:64"},
          .squares = {"diffusion7:64", "diffusion27:40", "block3:20", "mesh:100000"},
          .pattern_rows = 2'000'000};
}

kl::Executor choose_executor(const std::string& device) {
  if (device == "auto") return kl::Executor::best();
  if (device == "cpu") return kl::Executor::cpu();
  if (device == "cuda") return kl::Executor::cuda();
  if (int number = 0; device.starts_with("cuda:") && CLI::detail::lexical_cast(device.substr(5), number)) {
    return kl::Executor::cuda(number);
  }
  throw kl::InvalidArgument("--device is '" + device + "'; choose auto, cpu, cuda or cuda:N");
}

std::unique_ptr<Platform> choose_platform(const kl::Executor& exec) {
#ifdef KRYLITH_BENCH_CUDA
  if (exec.is_gpu()) return cuda_platform(exec);
#endif
  return host_platform(exec);
}

/// Bytes read plus bytes written a second, in a copy too large for the cache.
double copy_bandwidth(const Platform& platform, const kl::Executor& exec) {
  const std::int64_t size = exec.is_gpu() ? 1 << 26 : 1 << 25;
  const auto source = Vector::filled(exec, size, 1.0 / 3);
  auto target = Vector::uninitialized(exec, size);
  const double bytes = 2.0 * sizeof(double) * static_cast<double>(size);
  return bytes / median_seconds_back_to_back(exec, [&] { platform.copy(source, target); });
}

/// Returns whether every result passed its check.
bool run(const Options& options) {
  const kl::Executor exec = choose_executor(options.device);
  const std::vector<std::string>& named = options.matrices;
  const Suite suite =
      named.empty() ? default_suite(exec) : Suite{named, named, named, named, named, named, named, named};

  const std::unique_ptr<Platform> platform = choose_platform(exec);
  const double bandwidth = copy_bandwidth(*platform, exec);
  std::cout << fmt::format(
      "Device: {}, {}.\nCopy bandwidth: {:.0f} GB/s. Times are medians, and every result is checked.\n", exec.name(),
      platform->describe(), 1e-9 * bandwidth);

  std::map<std::string, Problem> kept;  // making a matrix takes longer than timing it
  const auto fill = [&](auto table, const std::vector<std::string>& matrices) {
    for (const std::string& name : matrices) {
      if (!kept.contains(name)) kept.emplace(name, Problem::load(name, exec));
      table.add(kept.at(name));
    }
    return table.finish();
  };
  const auto wanted = [&](const char* table) {
    return options.only.empty() || std::ranges::count(options.only, table) > 0;
  };
  bool passed = true;
  if (wanted("spmv")) passed &= fill(SpmvTable(*platform, bandwidth, options.all_kernels), suite.products);
  if (wanted("formats")) passed &= fill(FormatTable(*platform), suite.products);
  if (wanted("spmm")) passed &= fill(SpmmTable(*platform), suite.products);
  if (wanted("spgemm")) passed &= fill(SpgemmTable(*platform), suite.squares);
  if (wanted("solvers")) passed &= fill(SolverTable(*platform, options.all_kernels, options.cg_only), suite.solvers);
  if (wanted("whole")) passed &= fill(WholeSolveTable(*platform), suite.whole_solves);
  if (wanted("amg")) passed &= fill(AmgTable(), suite.amg);
  if (wanted("choice")) passed &= fill(ChoiceTable(), suite.choices);
  if (wanted("columns")) passed &= fill(ColumnsTable(), suite.columns);
  if (wanted("mixed")) passed &= fill(MixedTable(), suite.mixed);
  const std::int64_t pattern_rows = options.pattern_rows > 0 ? options.pattern_rows : suite.pattern_rows;
  if (wanted("patterns") && pattern_rows > 0) passed &= print_pattern_table(exec, pattern_rows);
  return passed;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  bench::Options options;
  CLI::App app("Times Krylith beside cuSPARSE and cuBLAS on a GPU, or beside Eigen on the CPU.", "krylith_bench");
  app.footer("Exit status: 0 if every result passed its check, 1 if one failed, 2 after an error.");
  app.add_option("matrices", options.matrices, "Gallery matrices as NAME:SIZE, or files, in place of the usual ones");
  app.add_option("--only", options.only, "Print these tables, as in spmv,spmm")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(
          {"spmv", "formats", "spmm", "spgemm", "solvers", "whole", "amg", "choice", "columns", "mixed", "patterns"}));
  app.add_option("--pattern-rows", options.pattern_rows,
                 "The order of the patterns, which named matrices otherwise leave out")
      ->check(CLI::PositiveNumber);
  app.add_option("--device", options.device, "auto, cpu, cuda or cuda:N")->capture_default_str();
  app.add_flag("--all-kernels", options.all_kernels, "Also time each kernel by name, and CG on the stream runner");
  app.add_flag("--cg-only", options.cg_only, "Leave BiCGSTAB and GMRES out of the solvers' table");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return bench::run(options) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "krylith_bench: " << error.what() << '\n';
  return 2;
}

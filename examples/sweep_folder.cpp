// Compares the methods on every matrix in a folder, and prints one CSV. A file that fails gets a row with the cause.
//
//     sweep_folder matrices > results.csv

#include <cmath>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <krylith/krylith.hpp>
#include <map>
#include <set>

namespace kl = krylith;
namespace fs = std::filesystem;

auto cell(const std::string& text) { return std::quoted(text, '"', '"'); }

/// Without its folder, and the extensions of its format and any compression.
std::string name_of(const fs::path& path) {
  const bool is_compressed = std::set<fs::path>{".gz", ".bz2", ".xz", ".zst"}.contains(path.extension());
  return is_compressed ? path.stem().stem() : path.stem();
}

template <class T>
kl::Comparison compare_on(const kl::InputFile& file, std::optional<kl::InputFile>& rhs) {
  const auto exec = kl::Executor::best();
  const auto A = file.read_matrix<T>(exec);
  if (!rhs) rhs = file.right_hand_side();
  const auto b = rhs ? rhs->read_dense<T>(exec) : kl::Dense<T>::zeros(exec, A.rows());
  if (!rhs) {
    std::vector<T> x(A.cols());
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = 1 + std::sin(i + 1) / 2;
    A.apply(kl::Dense<T>::from_vector(exec, x), b);
  }

  // Any function from A to an operator can join in.
  const auto mine = [](const kl::Operator<T>& matrix) { return kl::ilu0(matrix, {.ordering = kl::Ordering::rcm}); };
  return kl::compare(A, b, {{"ilu0-rcm", mine}}, {.time_limit = 5});
}

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: sweep_folder FOLDER\n";
    return 2;
  }
  std::multimap<std::string, fs::path> paths;
  for (const auto& entry : fs::directory_iterator(argv[1])) paths.emplace(name_of(entry), entry);

  std::cout << "file,b,solver,preconditioner,automatic,converged,iterations,relative_residual,setup_seconds,solve_"
               "seconds,ending\n";
  for (const auto& [stem, path] : paths) {
    // NAME_b is the right-hand side of NAME.
    if (stem.ends_with("_b") && paths.contains(stem.substr(0, stem.size() - 2))) continue;
    const auto beside = paths.find(stem + "_b");
    const std::string name = path.filename();
    try {
      const kl::InputFile file(path);
      auto rhs = beside != paths.end() ? std::optional(kl::InputFile(beside->second)) : std::nullopt;
      const bool is_complex = file.is_complex() || (rhs && rhs->is_complex());
      const kl::Comparison comparison =
          is_complex ? compare_on<std::complex<double>>(file, rhs) : compare_on<double>(file, rhs);
      for (const kl::Comparison::Entry& entry : comparison.entries) {
        std::cout << cell(name) << (rhs ? ",given," : ",generated,") << entry.solver << ',' << entry.preconditioner
                  << ',' << entry.automatic << ',' << entry.converged() << ',' << entry.iterations << ','
                  << entry.relative_residual << ',' << entry.setup_seconds << ',' << entry.solve_seconds << ','
                  << cell(entry.ending) << '\n';
      }
    } catch (const kl::Error& error) {
      std::cout << cell(name) << ",,,,,0,,,,," << cell(error.what()) << '\n';
    }
    std::cout.flush();
  }
} catch (const fs::filesystem_error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

// Compares the methods on every matrix in a folder, and prints one CSV. A file that fails gets a row with the cause.
//
//     sweep_folder matrices > results.csv

#include <filesystem>
#include <iomanip>
#include <iostream>
#include <krylith/krylith.hpp>
#include <set>

namespace kl = krylith;
namespace fs = std::filesystem;

auto cell(const std::string& text) { return std::quoted(text, '"', '"'); }

/// NAME_b.mtx is the right-hand side of NAME.mtx.
std::string right_hand_side_beside(std::string name) {
  return name.insert(std::min(name.find('.'), name.size()), "_b");
}

template <class T>
kl::Comparison compare_on(const kl::InputFile& file, const fs::path& path) {
  const auto exec = kl::Executor::best();
  const auto A = file.read_matrix<T>(exec);

  const fs::path beside = path.parent_path() / right_hand_side_beside(path.filename());
  const auto rhs = exists(beside) ? kl::InputFile(beside) : file.right_hand_side();
  const auto b = rhs ? rhs->read_dense<T>(exec) : kl::Dense<T>::zeros(exec, A.rows());
  if (!rhs) A.apply(kl::Dense<T>::filled(exec, A.cols(), 1), b);

  // Any function from A to an operator can join in.
  const auto mine = [](const kl::Operator<T>& matrix) { return kl::ilu0(matrix, {.ordering = kl::Ordering::rcm}); };
  return kl::compare(A, b, {{"ilu0-rcm", mine}}, {.time_limit = 5});
}

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: sweep_folder FOLDER\n";
    return 2;
  }
  std::set<fs::path> paths(fs::directory_iterator(argv[1]), {});
  for (const fs::path& path : std::set(paths))
    paths.erase(path.parent_path() / right_hand_side_beside(path.filename()));

  std::cout << "file,solver,preconditioner,automatic,converged,iterations,relative_residual,setup_seconds,solve_"
               "seconds,ending\n";
  for (const fs::path& path : paths) {
    const std::string name = path.filename();
    try {
      const kl::InputFile file(path);
      const kl::Comparison comparison =
          file.is_complex() ? compare_on<std::complex<double>>(file, path) : compare_on<double>(file, path);
      for (const kl::Comparison::Entry& entry : comparison.entries) {
        std::cout << cell(name) << ',' << entry.solver << ',' << entry.preconditioner << ',' << entry.automatic << ','
                  << entry.converged() << ',' << entry.iterations << ',' << entry.relative_residual << ','
                  << entry.setup_seconds << ',' << entry.solve_seconds << ',' << cell(entry.ending) << '\n';
      }
    } catch (const kl::Error& error) {
      std::cout << cell(name) << ",,,,0,,,,," << cell(error.what()) << '\n';
    }
    std::cout.flush();
  }
} catch (const fs::filesystem_error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

// mpirun -n 4 over_mpi
// Each rank assembles its own stretch of a heated rod, -u'' = 2 with u = 0 at both ends, and they solve it together.

#include <cmath>
#include <iostream>
#include <krylith/mpi.hpp>
#include <vector>

namespace kl = krylith;

namespace {

constexpr std::int64_t points = 9999;
constexpr double h = 1.0 / (points + 1);

bool solve_rod(int rank, int ranks) {
  const std::int64_t first = points * rank / ranks;
  const std::int64_t rows = points * (rank + 1) / ranks - first;

  // Rows count from this rank's first. Columns count over all ranks.
  std::vector<kl::Triplet<double>> entries;
  for (std::int64_t i = 0; i < rows; ++i) {
    const std::int64_t point = first + i;
    entries.push_back({i, point, 2});
    if (point > 0) entries.push_back({i, point - 1, -1});
    if (point < points - 1) entries.push_back({i, point + 1, -1});
  }

  const kl::Executor exec = kl::mpi::best_executor(MPI_COMM_WORLD);
  const auto own_rows = kl::Csr<double, std::int64_t>::from_triplets(exec, rows, points, entries);
  const auto A = kl::mpi::Matrix<double>::from_rows(MPI_COMM_WORLD, own_rows);
  const auto b = kl::Dense<double>::filled(exec, rows, 2 * h * h);
  auto u = kl::Dense<double>::zeros(exec, rows);
  const kl::Result result = kl::solve(A, b, u, {.preconditioner = "amg", .rtol = 1e-7});

  const std::vector<double> all = kl::mpi::redistribute(MPI_COMM_WORLD, u, rank == 0 ? points : 0).to_vector();
  if (rank > 0) return result.converged();
  std::cout << result << "\nin the middle, u = " << all[points / 2] << '\n';
  return result.converged() && std::abs(all[points / 2] - 0.25) < 1e-6;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool is_right = solve_rod(rank, ranks);
  MPI_Finalize();
  return is_right ? 0 : 1;
}

#include <krylith/mpi.hpp>

#include <cassert>
#include <cstdint>
#include <krylith/cg.hpp>
#include <krylith/ic.hpp>

namespace kl = krylith;

static void solve(MPI_Comm comm) {
  const auto exec = kl::mpi::best_executor(comm);
  const auto rows = kl::mpi::balance(comm, kl::mpi::gallery_rows<double>(comm, "diffusion5", 8, exec), 2);
  const auto A = kl::mpi::Matrix<double>::from_rows(comm, rows);
  assert(A.global_rows() == 64 && A.global_nnz() == 288 && A.halo_size() == 8);
  assert(kl::mpi::sum(comm, static_cast<double>(A.rows())) == 64);

  const auto M = kl::mpi::schwarz(A, [](const kl::Operator<double>& local) { return kl::ic0(local); }, {.overlap = 1});
  const auto x = kl::Dense<double>::zeros(exec, A.rows());
  assert(kl::Cg<double>(A, M).solve(kl::Dense<double>::filled(exec, A.rows(), 1), x).converged());
  const std::int64_t wanted = A.first_row() == 0 ? 64 : 0;
  assert(kl::mpi::redistribute(comm, x, wanted).rows() == wanted);

  const int offsets[] = {1, 2};
  const std::int64_t column = 1;
  const double value = 2;
  assert(
      kl::mpi::Matrix<double>::view(comm, kl::mpi::cpu_executor(comm), 1, offsets, &column, &value, kl::IndexBase::one)
          .global_rows() == 2);
}

int main() {
  MPI_Init(nullptr, nullptr);
  kl::mpi::together(MPI_COMM_WORLD, [] { solve(MPI_COMM_WORLD); });
  MPI_Finalize();
}

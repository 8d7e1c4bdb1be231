// mpirun -n 2 krylith_bench_ranks
// Measures what splitting a matrix over ranks adds to an iteration, for docs/distributed.md.

#include <fmt/format.h>

#include <algorithm>

#include "distributed/communicator.hpp"
#include "distributed/matrix/split_csr.hpp"
#include "krylith/mpi.hpp"

namespace kl = krylith;
namespace split = krylith::detail::distributed;

namespace {

/// Unlike core/timing.hpp, it repeats a fixed number of times, as ranks that work together must.
template <class Work>
double median_seconds(const Work& work) {
  std::array<double, 5> seconds{};
  for (double& elapsed : seconds) {
    const double start = MPI_Wtime();
    work();
    elapsed = MPI_Wtime() - start;
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

double all_reduce_seconds() {
  constexpr int calls = 10'000;
  const auto ranks = split::Communicator::of(MPI_COMM_WORLD);
  return median_seconds([&] {
           for (int k = 0; k < calls; ++k) ranks->sum({});
         }) /
         calls;
}

/// A lone rank's matrix, made to take all the steps that it would among several.
kl::Operator<double> as_if_split(const kl::Csr<double>& A) {
  const auto self = split::Communicator::of(MPI_COMM_SELF);
  const kl::detail::Partition rows(*self, A.rows());
  const kl::Csr<double> host = kl::detail::on_host(A);
  const kl::detail::HostCsr arrays(host);
  return kl::detail::Access::make<kl::Operator<double>>(std::make_shared<split::SplitCsr<double>>(
      rows, split::SplitPattern::of(arrays.offsets, arrays.columns, rows, A.executor()), A.values()));
}

double iteration_seconds(const kl::Operator<double>& A) {
  kl::Cg<double> cg(A, kl::jacobi(A));
  const auto b = kl::Dense<double>::filled(A.executor(), A.rows(), 1);
  const auto x = kl::Dense<double>::zeros(A.executor(), A.rows());
  std::int64_t iterations = 0;
  const double seconds = median_seconds([&] {
    kl::fill(x, 0);
    iterations = cg.solve(b, x).iterations();
  });
  return seconds / static_cast<double>(iterations);
}

void measure() {
  const kl::Executor exec = kl::mpi::best_executor(MPI_COMM_WORLD);
  const double all_reduce = all_reduce_seconds();
  const auto ranks = split::Communicator::of(MPI_COMM_WORLD);
  if (ranks->rank() > 0) return;
  fmt::print("An all-reduce over {} ranks takes {:.2f} us. MPI is {}CUDA-aware.\n", ranks->size(), 1e6 * all_reduce,
             split::is_cuda_aware() ? "" : "not ");
  fmt::print("An iteration of CG with Jacobi on {}, in us:\n{:<16}{:>10}{:>10}{:>14}\n", exec.name(), "matrix", "plain",
             "one rank", "as if split");
  for (const int side : exec.is_gpu() ? std::vector{100, 160, 256} : std::vector{64}) {
    const auto A = kl::gallery<double>("diffusion7", side, exec);
    fmt::print("diffusion7:{:<5}{:>10.1f}{:>10.1f}{:>14.1f}\n", side, 1e6 * iteration_seconds(A),
               1e6 * iteration_seconds(kl::mpi::Matrix<double>::from_rows(MPI_COMM_SELF, A)),
               1e6 * iteration_seconds(as_if_split(A)));
  }
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  kl::mpi::together(MPI_COMM_WORLD, measure);
  MPI_Finalize();
}

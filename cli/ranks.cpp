#include "ranks.hpp"

#include <algorithm>
#include <complex>
#include <numeric>
#include <vector>

#include "krylith/gallery.hpp"

#ifdef KRYLITH_HAS_MPI
#include "krylith/mpi.hpp"

#define RETURN_IF_STARTED(...) \
  if (have_started()) return __VA_ARGS__
#else
#define RETURN_IF_STARTED(...)
#endif

namespace krylith::cli::ranks {
namespace {

int own_rank = 0;
int rank_count = 0;

}  // namespace

#ifdef KRYLITH_HAS_MPI
void start() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
}

void stop() {
  if (have_started()) MPI_Finalize();
}
#else
void start() {
  throw InvalidArgument("--distributed needs MPI, and this krylith was built without it; install MPI and build again");
}

void stop() {}
#endif

bool have_started() { return rank_count > 0; }
int count() { return std::max(rank_count, 1); }
bool is_first() { return own_rank == 0; }

void together(const std::function<void()>& work) {
  RETURN_IF_STARTED(mpi::together(MPI_COMM_WORLD, work));
  work();
}

double total(double own) {
  RETURN_IF_STARTED(mpi::sum(MPI_COMM_WORLD, own));
  return own;
}

std::int64_t count_before(std::int64_t own) {
  const Executor host = Executor::cpu(1);
  std::vector<double> counts = gather(Dense<double>::filled(host, 1, static_cast<double>(own))).to_vector();
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0.0);
  return static_cast<std::int64_t>(redistribute(Dense<double>::from_vector(host, counts), 1).to_vector()[0]);
}

Executor best_executor(int threads) {
  const Executor best = [] {
    RETURN_IF_STARTED(mpi::best_executor(MPI_COMM_WORLD));
    return Executor::best();
  }();
  return best.is_gpu() ? best : cpu_executor(threads);
}

Executor cpu_executor(int threads) {
  if (threads > 0) return Executor::cpu(threads);
  RETURN_IF_STARTED(mpi::cpu_executor(MPI_COMM_WORLD));
  return Executor::cpu();
}

template <Scalar T>
Csr<T> gallery(std::string_view name, std::int64_t size, const Executor& exec) {
  RETURN_IF_STARTED(mpi::gallery_rows<T>(MPI_COMM_WORLD, name, size, exec));
  return krylith::gallery<T>(name, size, exec);
}

template <Scalar T>
Csr<T> balance(const Csr<T>& rows, [[maybe_unused]] int block_size) {
  RETURN_IF_STARTED(mpi::balance(MPI_COMM_WORLD, rows, block_size));
  return rows;
}

template <Scalar T>
Dense<T> redistribute(const Dense<T>& x, [[maybe_unused]] std::int64_t rows) {
  RETURN_IF_STARTED(mpi::redistribute(MPI_COMM_WORLD, x, rows));
  return x;
}

template <Scalar T>
Operator<T> join(const Csr<T>& rows) {
  RETURN_IF_STARTED(mpi::Matrix<T>::from_rows(MPI_COMM_WORLD, rows));
  return rows;
}

#define KRYLITH_INSTANTIATE(T)                                              \
  template Csr<T> gallery(std::string_view, std::int64_t, const Executor&); \
  template Csr<T> balance(const Csr<T>&, int);                              \
  template Dense<T> redistribute(const Dense<T>&, std::int64_t);            \
  template Operator<T> join(const Csr<T>&)

KRYLITH_INSTANTIATE(float);
KRYLITH_INSTANTIATE(double);
KRYLITH_INSTANTIATE(std::complex<float>);
KRYLITH_INSTANTIATE(std::complex<double>);

}  // namespace krylith::cli::ranks

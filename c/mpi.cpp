#include <memory>

#include "calls.hpp"
#include "solver.hpp"

#ifdef KRYLITH_HAS_MPI
#include "krylith/mpi.hpp"
#include "krylith_mpi.h"
#endif

namespace krylith::c {
namespace {

#ifdef KRYLITH_HAS_MPI

template <Scalar T, Index I>
mpi::Matrix<T> distributed_view_of(MPI_Comm comm, const krylith_csr& A, const Executor& exec) {
  // An empty rank may pass null for its one offset.
  return mpi::Matrix<T>::from_rows(comm,
                                   A.rows == 0 ? Csr<T, I>::from_triplets(exec, 0, 0, {}) : view_of<T, I>(A, exec));
}

void create_over_ranks(krylith_solver** solver, int handle, const krylith_csr* A, const char* options) {
  MPI_Comm comm = mpi::from_fortran(handle);
  std::unique_ptr<krylith_solver> made;
  mpi::together(comm, [&] {
    present(solver, "solver");
    const bool shares_cores = present(A, "A").executor == KRYLITH_CPU && A->threads == 0;
    const Executor exec = shares_cores ? mpi::cpu_executor(comm) : executor_of(*A);
    const SolveOptions parsed = parse_options(options);
    AnySolver typed = with_types(*A, [&]<class T, class I>(T, I) -> AnySolver {
      return Solver<T>(distributed_view_of<T, I>(comm, *A, exec), parsed);
    });
    const auto together = [handle](const std::function<void()>& work) {
      mpi::together(mpi::from_fortran(handle), work);
    };
    made = std::make_unique<krylith_solver>(krylith_solver{exec, A->rows, A->rows, std::move(typed), together});
  });
  *solver = made.release();
}

#else

void create_over_ranks(krylith_solver** /*solver*/, int /*handle*/, const krylith_csr* /*A*/, const char* /*options*/) {
  throw InvalidArgument("this build of Krylith has no MPI; install MPI, and build Krylith from source");
}

#endif

}  // namespace
}  // namespace krylith::c

extern "C" krylith_code krylith_mpi_create_f(krylith_solver** solver, int comm, const krylith_csr* A,
                                             const char* options) {
  if (solver != nullptr) *solver = nullptr;
  return krylith::c::guarded([&] {
    krylith::c::create_over_ranks(solver, comm, A, options);
    return KRYLITH_OK;
  });
}

/* Krylith over MPI from C. docs/distributed.md is its manual. */
#ifndef KRYLITH_MPI_H
#define KRYLITH_MPI_H

#include <mpi.h>

#include "krylith.h"

#ifdef __cplusplus
extern "C" {
#endif

/* krylith_mpi_create for a Fortran handle. It needs none of MPI's types, so a library without MPI has it too, and
   returns an error that says so. */
krylith_code krylith_mpi_create_f(krylith_solver** solver, int comm, const krylith_csr* A, const char* options);

/* krylith_create for a square matrix whose rows are split over the ranks, in their order. A holds this rank's rows,
   which may be none, and b and x will hold the same. A->cols and the columns count over all ranks. With threads = 0,
   the ranks of a node divide its cores. The communicator must outlive the solver.

   All ranks make this call together, and likewise each solve and refresh. If one fails, it fails on all. */
static inline krylith_code krylith_mpi_create(krylith_solver** solver, MPI_Comm comm, const krylith_csr* A,
                                              const char* options) {
  /* MPI would abort in the conversion, where the library can return an error. */
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return krylith_mpi_create_f(solver, initialized != 0 && finalized == 0 ? MPI_Comm_c2f(comm) : 0, A, options);
}

#ifdef __cplusplus
}
#endif

#endif

#include <krylith_mpi.h>
#include <stdio.h>

/* Each of two ranks has a row of [4 1; 1 2]. */
int main(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm comm = MPI_COMM_WORLD;
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  const int64_t rows = 1;
  const int64_t global_rows = 2;
  const int64_t row_offsets[] = {0, 2};
  const int64_t global_columns[] = {rank, 1 - rank};
  const double values[] = {rank == 0 ? 4 : 2, 1};
  const double b[] = {rank == 0 ? 6 : 5};
  double x[] = {0};
  krylith_solver* solver = NULL;
#include "distributed_3.inc"
  if (code == KRYLITH_OK) code = krylith_solve(solver, b, x);
  if (code != KRYLITH_OK) fprintf(stderr, "%s\n", krylith_message());
  krylith_destroy(solver);
  MPI_Finalize();
  const double error = x[0] - (rank + 1);
  return code == KRYLITH_OK && error * error < 1e-12 ? 0 : 1;
}

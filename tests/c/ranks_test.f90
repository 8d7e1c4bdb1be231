! Solves diag(1, 2, ...) x = 1 with two rows on each rank, but for the first of several, which has none.
program ranks_test
  use, intrinsic :: iso_c_binding
  use krylith
  use mpi_f08
  implicit none

  integer(c_int64_t), target :: row_offsets(3) = [1, 2, 3], columns(2)
  real(c_double), target :: values(2)
  real(c_double) :: b(2) = 1, x(2) = 0
  type(krylith_csr) :: A
  type(c_ptr) :: solver
  integer :: rank, ranks, empty, rows

  A = krylith_csr(0, 0, c_loc(row_offsets), c_loc(columns), c_loc(values), index_type=krylith_int64)
  if (krylith_mpi_create(solver, 0, A) /= krylith_invalid_argument) error stop "a solver before MPI_Init"
  if (index(krylith_message(), "MPI isn't running") /= 1) error stop krylith_message()

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  empty = min(ranks - 1, 1)
  rows = merge(0, 2, rank < empty)
  A%rows = rows
  A%cols = 2 * (ranks - empty)
  columns = 2 * (rank - empty) + [1, 2]
  values = real(columns, c_double)

  if (krylith_mpi_create(solver, MPI_COMM_WORLD%MPI_VAL, A, merge("solver=sor", "solver=cg ", rank == 0)) &
      /= krylith_invalid_argument) error stop "one rank's bad option was taken"
  if (index(krylith_message(), "sor") == 0) error stop krylith_message()

  if (krylith_mpi_create(solver, MPI_COMM_WORLD%MPI_VAL, A) /= krylith_ok) error stop krylith_message()
  if (krylith_solve(solver, b(:rows), x(:rows)) /= krylith_ok) error stop krylith_message()
  if (any(abs(x(:rows) * values(:rows) - 1) > 1e-7)) error stop "a wrong x"
  call krylith_destroy(solver)
  call MPI_Finalize()
end program

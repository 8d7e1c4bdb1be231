! A library without MPI says so.
program no_mpi_test
  use, intrinsic :: iso_c_binding
  use krylith
  implicit none

  type(krylith_csr) :: A
  type(c_ptr) :: solver

  A = krylith_csr(0, 0, c_null_ptr, c_null_ptr, c_null_ptr)
  if (krylith_mpi_create(solver, 0, A) /= krylith_invalid_argument) error stop "a solver without MPI"
  if (index(krylith_message(), "has no MPI") == 0) error stop krylith_message()
end program

! Each member and call of the Fortran module reaches its twin in krylith.h.
program module_test
  use, intrinsic :: iso_c_binding
  use krylith
  implicit none

  integer(c_int64_t), target :: row_offsets(3) = [0, 1, 2], columns(2) = [0, 1]
  complex(c_float_complex), target :: values(2) = [(0, 2), (4, 0)]
  complex(c_float_complex) :: b(2, 2) = reshape([(0, 2), (8, 0), (0, 6), (16, 0)], [2, 2]), x(2, 2) = 0
  type(krylith_csr) :: A
  type(c_ptr) :: solver

  A = krylith_csr(2, 2, c_loc(row_offsets), c_loc(columns), c_loc(values), scalar_type=krylith_complex_float, &
                  index_type=krylith_int64, index_base=0, threads=-1)
  if (krylith_create(solver, A) /= krylith_invalid_argument) error stop "threads = -1 was taken"
  if (index(krylith_message(), "threads is -1") /= 1) error stop krylith_message()

  A%threads = 1
  if (krylith_create(solver, A) /= krylith_ok) error stop krylith_message()
  if (len(krylith_status(solver)) /= 0) error stop "a status before any solve"
  values = values / 2
  if (krylith_refresh(solver) /= krylith_ok) error stop krylith_message()
  if (krylith_solve_many(solver, 2, b, x) /= krylith_ok) error stop krylith_message()
  if (maxval(abs(x - reshape([2, 4, 6, 8], [2, 2]))) > 1e-5) error stop "a wrong x"
  if (krylith_iterations(solver) /= 1) error stop krylith_explanation(solver)
  if (.not. krylith_relative_residual(solver) <= 1e-5) error stop krylith_explanation(solver)
  call krylith_destroy(solver)

  if (krylith_read_matrix(A, "no such file   ") /= krylith_file_error) error stop "a missing file was read"
  if (index(krylith_message(), "no such file:") == 0) error stop krylith_message()

  A%executor = krylith_cuda
  A%device = krylith_gpu_count()
  if (krylith_create(solver, A, "rtol=1d-3   ") /= krylith_invalid_argument) error stop "a missing GPU was taken"
  if (index(krylith_message(), "there is no cuda:") /= 1) error stop krylith_message()
end program

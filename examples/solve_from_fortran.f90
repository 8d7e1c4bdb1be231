! Solves -u'' = 2 on (0, 1), with u = 0 at both ends, on a Fortran program's own one-based arrays.
program solve_from_fortran
  use, intrinsic :: iso_c_binding
  use krylith
  implicit none

  integer, parameter :: n = 99
  real(c_double), parameter :: h = 1.0_c_double / (n + 1)
  integer(c_int32_t), target :: row_offsets(n + 1), columns(3 * n - 2)
  real(c_double), target :: values(3 * n - 2)
  real(c_double) :: b(n) = 2 * h**2, u(n) = 0
  type(c_ptr) :: solver
  integer :: i, j, k

  k = 1
  do i = 1, n
    row_offsets(i) = k
    do j = max(i - 1, 1), min(i + 1, n)
      columns(k) = j
      values(k) = merge(2, -1, i == j)
      k = k + 1
    end do
  end do
  row_offsets(n + 1) = k

  call check(krylith_create(solver, krylith_csr(n, n, c_loc(row_offsets), c_loc(columns), c_loc(values)), &
                            "solver=cg rtol=1e-10"))
  call check(krylith_solve(solver, b, u))
  print '(a)', krylith_explanation(solver)
  print '(a, " in ", i0, " iterations: u(1/2) = ", f8.6)', krylith_status(solver), krylith_iterations(solver), u(50)
  call krylith_destroy(solver)

contains

  subroutine check(code)
    integer(c_int), intent(in) :: code
    if (code /= krylith_ok) error stop krylith_message()
  end subroutine

end program

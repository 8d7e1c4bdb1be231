! Krylith from Fortran 2018: krylith.h, with Fortran's strings. Compile this file with your own, since a compiled module
! suits only one compiler. docs/c.md is its manual.
module krylith
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: krylith_csr, krylith_create, krylith_mpi_create, krylith_solve, krylith_solve_many, krylith_solve_with
  public :: krylith_refresh, krylith_destroy, krylith_read_matrix, krylith_read_vector, krylith_free_matrix
  public :: krylith_iterations, krylith_relative_residual, krylith_error_estimate, krylith_status, krylith_explanation
  public :: krylith_message, krylith_gpu_count

  integer(c_int), parameter, public :: krylith_ok = 0, krylith_not_converged = 1, krylith_invalid_argument = 2, &
                                       krylith_out_of_memory = 3, krylith_device_error = 4, krylith_internal_error = 5, &
                                       krylith_file_error = 6
  integer(c_int), parameter, public :: krylith_double = 0, krylith_float = 1, krylith_complex_double = 2, &
                                       krylith_complex_float = 3
  integer(c_int), parameter, public :: krylith_int32 = 0, krylith_int64 = 1
  integer(c_int), parameter, public :: krylith_cpu = 0, krylith_cuda = 1

  ! Unlike in C, indices start at 1 unless you say otherwise.
  type, bind(c) :: krylith_csr
    integer(c_int64_t) :: rows, cols
    type(c_ptr) :: row_offsets, columns, values
    integer(c_int) :: scalar_type = krylith_double
    integer(c_int) :: index_type = krylith_int32
    integer(c_int) :: index_base = 1
    integer(c_int) :: executor = krylith_cpu
    integer(c_int) :: device = 0
    integer(c_int) :: threads = 0
    type(c_ptr) :: stream = c_null_ptr
  end type

  interface
    integer(c_int) function c_create(solver, A, options) bind(c, name="krylith_create")
      import
      type(c_ptr), intent(out) :: solver
      type(krylith_csr), intent(in) :: A
      character(kind=c_char), intent(in) :: options(*)
    end function

    integer(c_int) function c_mpi_create(solver, comm, A, options) bind(c, name="krylith_mpi_create_f")
      import
      type(c_ptr), intent(out) :: solver
      integer(c_int), value :: comm
      type(krylith_csr), intent(in) :: A
      character(kind=c_char), intent(in) :: options(*)
    end function

    integer(c_int) function krylith_solve(solver, b, x) bind(c)
      import
      type(c_ptr), value :: solver
      type(*), intent(in) :: b(*)
      type(*), intent(inout) :: x(*)
    end function

    integer(c_int) function c_solve_with(solver, count, b, x, options) bind(c, name="krylith_solve_with")
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: count
      type(*), intent(in) :: b(*)
      type(*), intent(inout) :: x(*)
      character(kind=c_char), intent(in) :: options(*)
    end function

    integer(c_int) function krylith_refresh(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end function

    subroutine krylith_destroy(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end subroutine

    integer(c_int64_t) function krylith_iterations(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end function

    real(c_double) function krylith_relative_residual(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end function

    real(c_double) function krylith_error_estimate(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end function

    type(c_ptr) function c_status(solver) bind(c, name="krylith_status")
      import
      type(c_ptr), value :: solver
    end function

    type(c_ptr) function c_explanation(solver) bind(c, name="krylith_explanation")
      import
      type(c_ptr), value :: solver
    end function

    integer(c_int) function c_read_matrix(A, path, options) bind(c, name="krylith_read_matrix")
      import
      type(krylith_csr), intent(inout) :: A
      character(kind=c_char), intent(in) :: path(*), options(*)
    end function

    integer(c_int) function c_read_vector(A, b, path, options) bind(c, name="krylith_read_vector")
      import
      type(krylith_csr), intent(in) :: A
      type(*), intent(inout) :: b(*)
      character(kind=c_char), intent(in) :: path(*), options(*)
    end function

    subroutine krylith_free_matrix(A) bind(c)
      import
      type(krylith_csr), intent(inout) :: A
    end subroutine

    type(c_ptr) function c_message() bind(c, name="krylith_message")
      import
    end function

    integer(c_int) function krylith_gpu_count() bind(c)
      import
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  integer(c_int) function krylith_create(solver, A, options)
    type(c_ptr), intent(out) :: solver
    type(krylith_csr), intent(in) :: A
    character(*), intent(in), optional :: options
    krylith_create = c_create(solver, A, to_c(options))
  end function

  ! As in krylith_mpi.h. With the module mpi_f08, pass comm%MPI_VAL.
  integer(c_int) function krylith_mpi_create(solver, comm, A, options)
    type(c_ptr), intent(out) :: solver
    integer, intent(in) :: comm
    type(krylith_csr), intent(in) :: A
    character(*), intent(in), optional :: options
    krylith_mpi_create = c_mpi_create(solver, int(comm, c_int), A, to_c(options))
  end function

  integer(c_int) function krylith_read_matrix(A, path, options)
    type(krylith_csr), intent(inout) :: A
    character(*), intent(in) :: path
    character(*), intent(in), optional :: options
    krylith_read_matrix = c_read_matrix(A, to_c(path), to_c(options))
  end function

  integer(c_int) function krylith_read_vector(A, b, path, options)
    type(krylith_csr), intent(in) :: A
    type(*), intent(inout) :: b(*)
    character(*), intent(in) :: path
    character(*), intent(in), optional :: options
    krylith_read_vector = c_read_vector(A, b, to_c(path), to_c(options))
  end function

  integer(c_int) function krylith_solve_many(solver, count, b, x)
    type(c_ptr), intent(in) :: solver
    integer, intent(in) :: count
    type(*), intent(in) :: b(*)
    type(*), intent(inout) :: x(*)
    krylith_solve_many = krylith_solve_with(solver, count, b, x, "")
  end function

  integer(c_int) function krylith_solve_with(solver, count, b, x, options)
    type(c_ptr), intent(in) :: solver
    integer, intent(in) :: count
    type(*), intent(in) :: b(*)
    type(*), intent(inout) :: x(*)
    character(*), intent(in) :: options
    krylith_solve_with = c_solve_with(solver, int(count, c_int64_t), b, x, to_c(options))
  end function

  function krylith_status(solver) result(text)
    type(c_ptr), intent(in) :: solver
    character(:), allocatable :: text
    text = from_c(c_status(solver))
  end function

  function krylith_explanation(solver) result(text)
    type(c_ptr), intent(in) :: solver
    character(:), allocatable :: text
    text = from_c(c_explanation(solver))
  end function

  function krylith_message() result(text)
    character(:), allocatable :: text
    text = from_c(c_message())
  end function

  function to_c(text) result(terminated)
    character(*), intent(in), optional :: text
    character(:), allocatable :: terminated
    terminated = c_null_char
    if (present(text)) terminated = trim(text) // c_null_char
  end function

  function from_c(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: characters(:)
    call c_f_pointer(address, characters, [strlen(address)])
    allocate (character(size(characters)) :: text)
    text = transfer(characters, text)
  end function

end module

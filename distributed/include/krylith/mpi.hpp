#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>

#include "krylith/krylith.hpp"

// All ranks of a communicator make each call here together, from one thread at a time, and likewise each call on a
// Matrix or on a solver for one. What one rank throws within such a call is thrown on all.

namespace krylith::mpi {

/// A GPU if there is one, and otherwise `cpu_executor`. The ranks of a node take its GPUs in turn.
Executor best_executor(MPI_Comm comm);

/// The CPU. Unless OMP_NUM_THREADS is set, the ranks of a node divide its cores.
Executor cpu_executor(MPI_Comm comm);

/// A square matrix whose rows are split over the ranks, in their order. A rank may have none. As an Operator it has
/// this rank's rows, and so have the vectors that it takes.
///
/// It shares the caller's values, which may change in place. Each solve and each product follows them.
template <Scalar T>
class Matrix : public Operator<T> {
 public:
  /// From this rank's rows in the executor's memory, with columns that count over all ranks. It copies the indices.
  /// The values must outlive it.
  template <Index Offset>
  static Matrix view(MPI_Comm comm, const Executor& exec, std::int64_t rows, const Offset* row_offsets,
                     const std::int64_t* columns, const T* values, IndexBase base = IndexBase::zero);

  /// From this rank's rows, as a matrix that is as wide as the whole.
  template <Index I>
  static Matrix from_rows(MPI_Comm comm, const Csr<T, I>& rows);

  /// The number of this rank's first row in the whole matrix, from 0.
  std::int64_t first_row() const { return sizes_.first_row; }

  std::int64_t global_rows() const { return sizes_.global_rows; }
  std::int64_t global_nnz() const { return sizes_.global_nnz; }

  /// How many entries of x this rank receives for a product.
  std::int64_t halo_size() const { return sizes_.halo; }

 private:
  struct Sizes {
    std::int64_t first_row;
    std::int64_t global_rows;
    std::int64_t global_nnz;
    std::int64_t halo;
  };

  Matrix(const Operator<T>& A, Sizes sizes) : Operator<T>(A), sizes_(sizes) {}

  Sizes sizes_;
};

/// This rank's rows of a square operator over all ranks. `local` takes this rank's rows of x and gives those of y.
///
/// A function of your own is called on all ranks together, even on one without rows, so it can exchange its own halo.
/// It must not throw while another rank waits for its messages.
template <Scalar T>
Operator<T> matrix_free(MPI_Comm comm, const Operator<T>& local);

/// Makes a preconditioner for one rank's subdomain, as `ilu0` or `amg` does.
template <Scalar T>
using MakeLocal = std::type_identity_t<std::function<Operator<T>(const Operator<T>& subdomain)>>;

/// Additive Schwarz with a coarse correction. Each rank that has rows calls `make_local` once.
template <Scalar T>
Operator<T> schwarz(const Matrix<T>& A, const MakeLocal<T>& make_local, const SchwarzOptions& options = {});

/// The ranks' rows in the same order, cut anew so that each has about as many entries. Cuts fall on multiples of
/// `block_size`. To spread a matrix from one rank, the others pass no rows.
template <Scalar T, Index I>
Csr<T, I> balance(MPI_Comm comm, const Csr<T, I>& rows, int block_size = 1);

/// The ranks' rows of x in the same order, cut anew so that this rank has `rows` of them. To gather x, one rank asks
/// for all. A rank that passes no rows may pass any number of columns.
template <Scalar T>
Dense<T> redistribute(MPI_Comm comm, const Dense<T>& x, std::int64_t rows);

/// This rank's rows of a gallery matrix, balanced. No rank generates the whole.
template <Scalar T, Index I = std::int32_t>
Csr<T, I> gallery_rows(MPI_Comm comm, std::string_view name, std::int64_t size, const Executor& exec);

/// This rank's rows of the whole body's modes, from the coordinates of its own nodes.
template <Scalar T>
Dense<T> rigid_body_modes(MPI_Comm comm, const Dense<T>& coordinates);

/// The total of the ranks' numbers. Unlike MPI_Allreduce, it doesn't wait for a rank that has failed in `together`.
double sum(MPI_Comm comm, double own);

/// Runs the caller's own code, so that what one rank throws in it is thrown on all. Other ranks that are waiting in
/// a call to Krylith on the same communicator are released, but not those in the caller's own calls to MPI.
void together(MPI_Comm comm, const std::function<void()>& work);

/// The communicator that Fortran or mpi4py has this handle for. Unlike MPI_Comm_f2c, it throws if MPI isn't running.
/// It isn't collective.
MPI_Comm from_fortran(int handle);

}  // namespace krylith::mpi

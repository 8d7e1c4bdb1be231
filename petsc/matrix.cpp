#include "matrix.hpp"

#include <algorithm>

#include "krylith/mpi.hpp"
#include "options.hpp"
#include "vectors.hpp"

namespace krylith::petsc {

OwnedMat with_whole_rows(Mat mat) {
  const auto is_any = [&](auto... types) {
    PetscBool is = PETSC_FALSE;
    check(PetscObjectBaseTypeCompareAny(header(mat), &is, types..., ""));
    return is == PETSC_TRUE;
  };
  if (is_any(MATSHELL, MATMFFD, MATSCHURCOMPLEMENT)) {
    throw InvalidArgument(
        "the matrix is only a function, and its entries are needed; with an assembled matrix for the preconditioner, "
        "use -ksp_type fgmres -pc_type krylith");
  }
  PetscInt rows = 0;
  PetscInt cols = 0;
  check(MatGetSize(mat, &rows, &cols));
  if (rows != cols)
    throw InvalidArgument("the matrix is " + std::to_string(rows) + " x " + std::to_string(cols) +
                          ", and must be square");
  OwnedMat whole;
  if (is_any(MATSEQAIJ, MATMPIAIJ, MATSEQBAIJ, MATMPIBAIJ)) {
    check(PetscObjectReference(header(mat)));
    *whole.out() = mat;
  } else {
    check(MatConvert(mat, MATAIJ, MAT_INITIAL_MATRIX, whole.out()));
  }
  return whole;
}

Matrix::Change Matrix::follow(Mat mat) try {
  return detector_.has_changed(mat) ? copy(mat) : Change::none;
} catch (...) {
  detector_.forget();
  throw;
}

Matrix::Change Matrix::copy(Mat mat) {
  MPI_Comm comm = comm_of(mat);
  const OwnedMat whole = with_whole_rows(mat);
  Pattern pattern;
  PetscInt first = 0;
  PetscInt end = 0;
  MatInfo info;
  check(MatGetSize(whole, nullptr, &pattern.cols));
  check(MatGetOwnershipRange(whole, &first, &end));
  check(MatGetInfo(whole, MAT_LOCAL, &info));
  std::vector<PetscScalar> values;
  values.reserve(static_cast<std::size_t>(info.nz_used));
  pattern.columns.reserve(values.capacity());
  for (PetscInt i = first; i < end; ++i) {
    PetscInt length = 0;
    const PetscInt* columns = nullptr;
    const PetscScalar* entries = nullptr;
    check(MatGetRow(whole, i, &length, &columns, &entries));
    pattern.columns.insert(pattern.columns.end(), columns, columns + length);
    pattern.row_offsets.push_back(pattern.row_offsets.back() + length);
    values.insert(values.end(), entries, entries + length);
    check(MatRestoreRow(whole, i, &length, &columns, &entries));
  }

  const bool all_finite = !on_any_rank(comm, std::ranges::any_of(values, PetscIsInfOrNanScalar));
  if (all_finite && operator_ && !on_any_rank(comm, pattern != pattern_)) {
    transfer(Vector::view(Executor::cpu(), values.data(), std::ssize(values)),
             Vector::view(executor(), values_->data(), values_->size()));
    return Change::values;
  }
  operator_.reset();
  if (all_finite) {
    pattern_ = std::move(pattern);
    mpi::together(comm, [&] {
      values_ = Array<PetscScalar>::from_vector(executor(), std::move(values));
      const auto indices = [](const std::vector<PetscInt>& kept) {
        return executor().is_gpu() ? Array<PetscInt>::from_vector(executor(), kept)
                                   : Array<PetscInt>::view(executor(), kept.data(), std::ssize(kept));
      };
      const auto rows = Csr<PetscScalar, PetscInt>::from_arrays(
          end - first, pattern_.cols, indices(pattern_.row_offsets), indices(pattern_.columns), *values_);
      operator_ = ranks_in(comm) == 1 ? Operator<PetscScalar>(rows) : mpi::Matrix<PetscScalar>::from_rows(comm, rows);
    });
  }
  return Change::pattern;
}

}  // namespace krylith::petsc

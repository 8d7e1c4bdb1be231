#include "hints.hpp"

#include <algorithm>

#include "matrix.hpp"
#include "options.hpp"
#include "vectors.hpp"

namespace krylith::petsc {
namespace {

/// Orthonormal vectors that span `space`, which may be null.
std::vector<OwnedVec> basis_of(MatNullSpace space, Mat mat) {
  std::vector<OwnedVec> basis;
  if (space == nullptr) return basis;
  PetscBool has_constant = PETSC_FALSE;
  PetscInt count = 0;
  const Vec* vectors = nullptr;
  check(MatNullSpaceGetVecs(space, &has_constant, &count, &vectors));
  for (PetscInt k = has_constant ? -1 : 0; k < count; ++k) {
    OwnedVec& vector = basis.emplace_back();
    check(MatCreateVecs(mat, vector.out(), nullptr));
    check(k < 0 ? VecSet(vector, 1) : VecCopy(vectors[k], vector));
    check(VecNormalize(vector, nullptr));
  }
  return basis;
}

Vector as_columns(const std::vector<OwnedVec>& basis) {
  PetscInt rows = 0;
  check(VecGetLocalSize(basis.front(), &rows));
  const Vector columns = Vector::uninitialized(executor(), rows, std::ssize(basis));
  for (std::int64_t j = 0; j < columns.cols(); ++j) transfer(basis[j], columns.column(j));
  return columns;
}

bool takes_to_zero(Mat mat, PetscErrorCode (*multiply)(Mat, Vec, Vec), const std::vector<OwnedVec>& basis) {
  PetscReal frobenius = 0;
  PetscInt rows = 0;
  OwnedVec product;
  check(MatNorm(mat, NORM_FROBENIUS, &frobenius));
  check(MatGetSize(mat, &rows, nullptr));
  check(MatCreateVecs(mat, nullptr, product.out()));
  const PetscReal rounding = 1e3 * PETSC_MACHINE_EPSILON * frobenius / std::sqrt(static_cast<PetscReal>(rows));
  return std::ranges::all_of(basis, [&](Vec vector) {
    check(multiply(mat, vector, product));
    return norm(product) <= rounding;
  });
}

}  // namespace

SolveOptions with_hints(SolveOptions options, Mat mat) {
  constexpr int most = 32;  // of either that AMG takes
  PetscInt block_size = 1;
  MatNullSpace near_null_space = nullptr;
  check(MatGetBlockSize(mat, &block_size));
  check(MatGetNearNullSpace(mat, &near_null_space));
  if (options.amg.block_size == 0 && block_size > 1 && block_size <= most)
    options.amg.block_size = static_cast<int>(block_size);
  if (const auto basis = basis_of(near_null_space, mat); !basis.empty() && basis.size() <= most)
    options.amg.near_null_space = as_columns(basis);
  return options;
}

KnownNullSpace null_space_of(Mat mat) {
  MatNullSpace space = nullptr;
  check(MatGetNullSpace(mat, &space));
  const auto basis = basis_of(space, mat);
  if (basis.empty()) return {};
  const OwnedMat whole = with_whole_rows(mat);
  if (!takes_to_zero(whole, MatMult, basis)) return {};
  if (!takes_to_zero(whole, MatMultHermitianTranspose, basis)) return {.right = space};
  return {.right = space, .both_sides = as_columns(basis)};
}

}  // namespace krylith::petsc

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

/// Rows may differ greatly in size, so each is held to its own, which products with random vectors show.
bool takes_to_zero(Mat mat, PetscErrorCode (*multiply)(Mat, Vec, Vec), const std::vector<OwnedVec>& basis) {
  Owned<PetscRandom, PetscRandomDestroy> generator;
  OwnedVec random;
  OwnedVec product;
  OwnedVec sizes;
  check(PetscRandomCreate(comm_of(mat), generator.out()));
  check(PetscRandomSetType(generator, PETSCRANDER48));
  check(MatCreateVecs(mat, random.out(), product.out()));
  check(VecDuplicate(product, sizes.out()));
  check(VecSet(sizes, 0));
  const auto take_product = [&](Vec vector) {
    check(multiply(mat, vector, product));
    check(VecAbs(product));
  };
  for (int draw = 0; draw < 3; ++draw) {
    check(VecSetRandom(random, generator));
    take_product(random);
    check(VecAXPY(sizes, 1, product));
  }
  return std::ranges::all_of(basis, [&](Vec vector) {
    PetscReal largest = 0;
    PetscReal excess = 0;
    take_product(vector);
    check(VecNorm(vector, NORM_INFINITY, &largest));
    check(VecAXPY(product, -1e5 * PETSC_MACHINE_EPSILON * largest, sizes));
    check(VecMax(product, nullptr, &excess));
    return excess <= 0;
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

SpaceIds space_ids(Mat mat) {
  const auto id = [&](PetscErrorCode (*get)(Mat, MatNullSpace*)) {
    MatNullSpace space = nullptr;
    check(get(mat, &space));
    return space != nullptr ? header(space)->id : 0;
  };
  return {id(MatGetNullSpace), id(MatGetNearNullSpace)};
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

#pragma once

#include <petscmat.h>

#include "krylith/solve_options.hpp"

namespace krylith::petsc {

/// `options` with the matrix's block size and near-null space, unless they name others.
SolveOptions with_hints(SolveOptions options, Mat mat);

/// It changes when the matrix is given another null space or near-null space.
using SpaceIds = std::pair<PetscObjectId, PetscObjectId>;

SpaceIds space_ids(Mat mat);

/// What MatSetNullSpace has said of a matrix, as far as it is true.
struct KnownNullSpace {
  MatNullSpace right = nullptr;  ///< A takes it to zero, so it may be removed from x
  NullSpace both_sides = {};     ///< so does A's transpose, as SolveOptions::null_space requires
};

KnownNullSpace null_space_of(Mat mat);

}  // namespace krylith::petsc

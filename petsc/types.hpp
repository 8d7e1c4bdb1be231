#pragma once

#include <petscksp.h>

namespace krylith::petsc {

/// -ksp_type krylith
PetscErrorCode create_ksp(KSP ksp);

/// -pc_type krylith
PetscErrorCode create_pc(PC pc);

/// -pc_factor_mat_solver_type krylith
PetscErrorCode create_factor(Mat mat, MatFactorType type, Mat* factor);

}  // namespace krylith::petsc

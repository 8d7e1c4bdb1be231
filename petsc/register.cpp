#include "errors.hpp"
#include "options.hpp"
#include "types.hpp"

/// PETSc calls this as it loads the library, and forms its name from the file's.
PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_krylith_petsc() {
  using namespace krylith::petsc;
  return guarded(PETSC_COMM_WORLD, [] {
    choose_executor();
    check(KSPRegister("krylith", create_ksp));
    check(PCRegister("krylith", create_pc));
    for (const MatType matrix : {MATSEQAIJ, MATMPIAIJ, MATSEQBAIJ, MATMPIBAIJ, MATSEQSBAIJ, MATMPISBAIJ}) {
      for (const MatFactorType type : {MAT_FACTOR_LU, MAT_FACTOR_CHOLESKY})
        check(MatSolverTypeRegister("krylith", matrix, type, create_factor));
    }
  });
}

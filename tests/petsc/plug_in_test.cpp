#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <petscksp.h>

#include <cmath>
#include <cstdlib>
#include <regex>
#include <string>
#include <vector>

namespace {

using testing::HasSubstr;

#define OK(call) ASSERT_EQ(call, 0) << last_error

std::string last_error;

class WithPetsc : public testing::Environment {
  void SetUp() override {
    // A copy of the build, as on a machine with a GPU, names its own plug-in.
    const char* const named = std::getenv("KRYLITH_PLUG_IN");
    PetscOptionsSetValue(nullptr, "-dll_append", named != nullptr ? named : KRYLITH_PLUG_IN);
    OK(PetscInitializeNoArguments());
    const auto keep = [](MPI_Comm, int, const char*, const char*, PetscErrorCode code, PetscErrorType type,
                         const char* message, void*) {
      if (type == PETSC_ERROR_INITIAL) last_error = message;
      return code;
    };
    OK(PetscPushErrorHandler(keep, nullptr));
  }
  void TearDown() override { OK(PetscFinalize()); }
};

const auto* const environment = testing::AddGlobalTestEnvironment(new WithPetsc);

struct Stencil {
  double shift = 0.1;  ///< the sum of each row
  double wind = 0;
  const char* type = MATAIJ;
  PetscInt side = 24;
  bool first_rank_has_all = false;
};

constexpr const char* whole_solve = "-ksp_type krylith";
constexpr const char* preconditioner = "-ksp_type fgmres -pc_type krylith";
constexpr const char* lu = "-ksp_type preonly -pc_type lu -pc_factor_mat_solver_type krylith";

class Petsc : public testing::Test {
 protected:
  void TearDown() override {
    OK(KSPDestroy(&ksp));
    destroy_system();
    OK(PetscOptionsClear(nullptr));
  }

  void destroy_system() {
    OK(MatDestroy(&A));
    for (Vec* vector : {&b, &x, &exact}) OK(VecDestroy(vector));
  }

  void start(const std::string& flags, const Stencil& stencil = {}) {
    OK(PetscOptionsInsertString(nullptr, ("-ksp_rtol 1e-11 " + flags).c_str()));
    OK(KSPCreate(PETSC_COMM_WORLD, &ksp));
    create(stencil);
    OK(KSPSetFromOptions(ksp));
  }

  void create(const Stencil& stencil) {
    destroy_system();
    const PetscInt n = stencil.side * stencil.side;
    const PetscInt own = !stencil.first_rank_has_all ? PETSC_DECIDE : PetscGlobalRank == 0 ? n : 0;
    OK(MatCreate(PETSC_COMM_WORLD, &A));
    OK(MatSetSizes(A, own, own, n, n));
    OK(MatSetBlockSize(A, stencil.type == std::string(MATAIJ) ? 1 : 2));
    OK(MatSetType(A, stencil.type));
    OK(MatSetUp(A));
    if (stencil.type == std::string(MATSBAIJ)) {
      OK(MatSetOption(A, MAT_IGNORE_LOWER_TRIANGULAR, PETSC_TRUE));
    }
    OK(MatCreateVecs(A, &x, &b));
    OK(VecDuplicate(x, &exact));
    OK(VecSetRandom(exact, nullptr));
    assemble(stencil);
    OK(KSPSetOperators(ksp, A, A));
  }

  void assemble(const Stencil& stencil) {
    PetscInt first = 0;
    PetscInt end = 0;
    OK(MatGetOwnershipRange(A, &first, &end));
    const PetscInt m = stencil.side;
    for (PetscInt i = first; i < end; ++i) {
      double diagonal = stencil.shift;
      for (const PetscInt j : {i - m, i % m > 0 ? i - 1 : -1, i % m < m - 1 ? i + 1 : -1, i + m}) {
        if (j < 0 || j >= m * m) continue;
        const double weight = j == i - 1 ? 1 + stencil.wind : 1;
        OK(MatSetValue(A, i, j, -weight, INSERT_VALUES));
        diagonal += weight;
      }
      OK(MatSetValue(A, i, i, diagonal, INSERT_VALUES));
    }
    finish_assembly();
  }

  void finish_assembly() {
    OK(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
    OK(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
    OK(MatMult(A, exact, b));
  }

  KSPConvergedReason reason() const {
    KSPConvergedReason value = KSP_CONVERGED_ITERATING;
    KSPGetConvergedReason(ksp, &value);
    return value;
  }

  PetscInt iterations() const {
    PetscInt count = -1;
    KSPGetIterationNumber(ksp, &count);
    return count;
  }

  void expect_solved(PetscErrorCode (*solve)(KSP, Vec, Vec) = KSPSolve) {
    OK(solve(ksp, b, x));
    EXPECT_GT(reason(), 0);
    PetscReal error = 1;
    OK(VecAXPY(x, -1, exact));
    OK(VecNorm(x, NORM_INFINITY, &error));
    EXPECT_LT(error, 1e-7);
  }

  KSP ksp = nullptr;
  Mat A = nullptr;
  Vec b = nullptr;
  Vec x = nullptr;
  Vec exact = nullptr;
};

class EachType : public Petsc, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(, EachType, testing::Values(whole_solve, preconditioner, lu));

TEST_P(EachType, TakesEachKindOfMatrix) {
  start(GetParam());
  for (const char* type : {MATAIJ, MATBAIJ, MATSBAIJ}) {
    SCOPED_TRACE(type);
    OK(KSPReset(ksp));
    create({.type = type});
    OK(KSPSetFromOptions(ksp));
    expect_solved();
  }
}

TEST_P(EachType, FollowsNewValuesAndANewPattern) {
  start(GetParam());
  expect_solved();
  for (const Stencil& stencil : {Stencil{.shift = 2}, Stencil{.wind = 3}}) {
    assemble(stencil);
    expect_solved();
  }
  OK(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  if (PetscGlobalRank == 0) {
    OK(MatSetValue(A, 0, 5, -0.05, INSERT_VALUES));
  }
  finish_assembly();
  expect_solved();
}

TEST_P(EachType, SolvesWithTheTranspose) {
  start(GetParam(), {.wind = 0.5});
  OK(MatMultTranspose(A, exact, b));
  expect_solved(KSPSolveTranspose);
}

TEST_P(EachType, TakesRanksWithoutRows) {
  start(GetParam(), {.first_rank_has_all = true});
  expect_solved();
}

TEST_P(EachType, ReportsANanInTheMatrixAndRecovers) {
  start(GetParam());
  expect_solved();
  if (PetscGlobalRank == 0) {
    OK(MatSetValue(A, 0, 0, NAN, INSERT_VALUES));
  }
  finish_assembly();
  OK(VecSet(b, 1));
  OK(KSPSolve(ksp, b, x));
  EXPECT_LT(reason(), 0);
  assemble({});
  OK(KSPSetOperators(ksp, A, A));
  expect_solved();
}

TEST_P(EachType, ABadOptionIsAnErrorOnEachRank) {
  start(GetParam());
  OK(PetscOptionsSetValue(nullptr, "-krylith_amg_smoother", "sandpaper"));
  EXPECT_EQ(KSPSetFromOptions(ksp) + (GetParam() == lu ? KSPSetUp(ksp) : 0), PETSC_ERR_ARG_WRONG);
  EXPECT_THAT(last_error, HasSubstr("sandpaper"));
}

TEST_P(EachType, RefusesAMatrixThatIsNotSquare) {
  start(GetParam());
  OK(MatDestroy(&A));
  OK(MatCreateAIJ(PETSC_COMM_WORLD, 4, 3, PETSC_DETERMINE, PETSC_DETERMINE, 0, nullptr, 0, nullptr, &A));
  OK(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  OK(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  OK(KSPReset(ksp));
  OK(KSPSetOperators(ksp, A, A));
  for (Vec* vector : {&b, &x}) OK(VecDestroy(vector));
  OK(MatCreateVecs(A, &x, &b));
  EXPECT_NE(KSPSolve(ksp, b, x), 0);
  EXPECT_THAT(last_error, HasSubstr("square"));
}

TEST_F(Petsc, FollowsTheMatricesWithinAMatrix) {
  start(whole_solve, {.wind = 0.5});
  Mat nest = nullptr;
  OK(MatCreateNest(PETSC_COMM_WORLD, 1, nullptr, 1, nullptr, &A, &nest));
  OK(KSPSetOperators(ksp, nest, nest));
  OK(MatDestroy(&nest));
  for (const bool transposed : {false, false, true, true}) {
    OK(MatShift(A, 1));
    OK((transposed ? MatMultTranspose : MatMult)(A, exact, b));
    expect_solved(transposed ? KSPSolveTranspose : KSPSolve);
  }
}

TEST_F(Petsc, LimitsTheIterationsOfAllAttemptsTogether) {
  start(std::string(whole_solve) + " -krylith_allow_direct false", {.shift = -1.3, .side = 60});
  for (const PetscInt limit : {5, 20, 300}) {
    OK(KSPReset(ksp));
    OK(KSPSetOperators(ksp, A, A));
    OK(KSPSetTolerances(ksp, 1e-11, PETSC_DEFAULT, PETSC_DEFAULT, limit));
    OK(KSPSolve(ksp, b, x));
    EXPECT_LE(iterations(), limit);
  }
}

// Over several ranks, each has a hierarchy of its own, which no view shows.
TEST_P(EachType, GivesAmgTheBlockSizeAndTheNearNullSpace) {
  PetscMPIInt ranks = 0;
  MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
  if (ranks > 1 || GetParam() == lu) GTEST_SKIP() << "no hierarchy to view";
  start(std::string(GetParam()) + " -krylith_preconditioner amg -krylith_amg_coarsening aggregation",
        {.type = MATBAIJ, .side = 48});
  const auto view = [&] {
    expect_solved();
    testing::internal::CaptureStdout();
    EXPECT_EQ(KSPView(ksp, PETSC_VIEWER_STDOUT_WORLD), 0);
    return testing::internal::GetCapturedStdout();
  };
  const auto coarse_rows = [](const std::string& text) {
    std::smatch match;
    return std::regex_search(text, match, std::regex(R"(\n +1 +(\d+) +\d+\n)")) ? std::stoi(match[1]) : -1;
  };
  const std::string with_constants = view();
  EXPECT_THAT(with_constants, HasSubstr("block size 2"));

  // Each aggregate has an unknown for each vector: it had at least a constant for each of the two components.
  MatNullSpace space = nullptr;
  OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, &space));
  OK(MatSetNearNullSpace(A, space));
  OK(MatNullSpaceDestroy(&space));
  finish_assembly();
  const int with_one_vector = coarse_rows(view());
  EXPECT_GT(with_one_vector, 0);
  EXPECT_LE(2 * with_one_vector, coarse_rows(with_constants));
}

TEST_F(Petsc, AnotherMethodGetsThePreconditionerBack) {
  start(std::string(whole_solve) + " -pc_type jacobi");
  expect_solved();
  PC pc = nullptr;
  PCType type = nullptr;
  OK(KSPSetType(ksp, KSPCG));
  OK(KSPGetPC(ksp, &pc));
  OK(PCGetType(pc, &type));
  EXPECT_STREQ(type, PCJACOBI);
}

TEST_F(Petsc, ThePreconditionerTakesNewOptionsAtItsNextSetUp) {
  start(std::string(preconditioner) + " -krylith_preconditioner jacobi");
  expect_solved();
  const PetscInt with_jacobi = iterations();
  OK(PetscOptionsSetValue(nullptr, "-krylith_preconditioner", "amg"));
  OK(KSPSetFromOptions(ksp));
  assemble({});
  expect_solved();
  EXPECT_LT(2 * iterations(), with_jacobi);
}

TEST_F(Petsc, CholeskyTakesOneTriangle) {
  start("-ksp_type preonly -pc_type cholesky -pc_factor_mat_solver_type krylith", {.type = MATSBAIJ});
  expect_solved();
}

TEST_F(Petsc, ASystemWithNoSolutionIsNoSuccess) {
  for (const char* flags : {whole_solve, lu}) {
    OK(KSPDestroy(&ksp));
    start(flags, {.shift = 0});
    OK(VecSet(b, 1));
    EXPECT_TRUE(KSPSolve(ksp, b, x) != 0 || reason() < 0) << flags;
  }
}

TEST_F(Petsc, RemovesTheNullSpace) {
  for (const double wind : {0.0, 0.1}) {
    OK(KSPDestroy(&ksp));
    start(whole_solve, {.shift = 0, .wind = wind});
    MatNullSpace constants = nullptr;
    OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, &constants));
    OK(MatSetNullSpace(A, constants));
    OK(MatNullSpaceRemove(constants, exact));
    OK(MatNullSpaceDestroy(&constants));
    expect_solved();
    OK(VecShift(b, 0.01));
    OK(KSPSolve(ksp, b, x));
    EXPECT_LT(reason(), 0);
  }
}

TEST_F(Petsc, IgnoresANullSpaceThatIsNone) {
  start(whole_solve);
  MatNullSpace constants = nullptr;
  OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, &constants));
  OK(MatSetNullSpace(A, constants));
  OK(MatNullSpaceDestroy(&constants));
  expect_solved();
}

TEST_F(Petsc, ObeysItsLimitsAndItsGuess) {
  start(std::string(whole_solve) + " -krylith_solver cg -krylith_preconditioner none -ksp_max_it 3");
  OK(KSPSolve(ksp, b, x));
  EXPECT_EQ(reason(), KSP_DIVERGED_ITS);
  EXPECT_EQ(iterations(), 3);

  OK(KSPSetTolerances(ksp, 1e-30, 1e-3, PETSC_DEFAULT, 1000));
  OK(KSPSolve(ksp, b, x));
  EXPECT_EQ(reason(), KSP_CONVERGED_ATOL);
  EXPECT_GT(iterations(), 3);

  OK(KSPSetInitialGuessNonzero(ksp, PETSC_TRUE));
  OK(KSPSolve(ksp, b, x));
  EXPECT_EQ(reason(), KSP_CONVERGED_ATOL);
  EXPECT_EQ(iterations(), 0);

  OK(VecSet(b, NAN));
  OK(KSPSolve(ksp, b, x));
  EXPECT_EQ(reason(), KSP_DIVERGED_NANORINF);
}

TEST_F(Petsc, AMonitorSeesEachIteration) {
  start(std::string(whole_solve) + " -krylith_solver cg -ksp_rtol 1e-9");
  const auto monitor = [](KSP self, PetscInt iteration, PetscReal reported, void* count) -> PetscErrorCode {
    EXPECT_EQ(iteration, (*static_cast<PetscInt*>(count))++);
    Vec residual = nullptr;
    PetscReal norm = 0;
    PetscCall(KSPBuildResidual(self, nullptr, nullptr, &residual));
    PetscCall(VecNorm(residual, NORM_2, &norm));
    EXPECT_NEAR(reported, norm, 0.2 * norm);
    return VecDestroy(&residual);
  };
  PetscInt calls = 0;
  OK(KSPMonitorSet(ksp, monitor, &calls, nullptr));
  OK(KSPSetResidualHistory(ksp, nullptr, PETSC_DECIDE, PETSC_TRUE));
  OK(KSPSolve(ksp, b, x));
  PetscInt logged = 0;
  OK(KSPGetResidualHistory(ksp, nullptr, &logged));
  EXPECT_GT(iterations(), 3);
  EXPECT_EQ(calls, iterations() + 1);
  EXPECT_EQ(logged, calls);
}

TEST_F(Petsc, ReadsOptionsUnderItsPrefix) {
  start(
      "-inner_ksp_type krylith -inner_krylith_solver cg -inner_krylith_preconditioner none "
      "-inner_krylith_max_iterations 2 -krylith_max_iterations 5");
  OK(KSPSetOptionsPrefix(ksp, "inner_"));
  OK(KSPSetFromOptions(ksp));
  OK(KSPSolve(ksp, b, x));
  EXPECT_EQ(iterations(), 2);
}

TEST_F(Petsc, SolvesTheBlocksOfPetscsOwnPreconditioner) {
  start("-ksp_type fgmres -pc_type bjacobi -sub_ksp_type krylith");
  expect_solved();
}

TEST_F(Petsc, AMatrixWithoutEntriesNeedsThePreconditioner) {
  start(whole_solve);
  Mat shell = nullptr;
  PetscInt rows = 0;
  OK(VecGetLocalSize(x, &rows));
  OK(MatCreateShell(PETSC_COMM_WORLD, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE, A, &shell));
  PetscErrorCode (*const multiply)(Mat, Vec, Vec) = [](Mat self, Vec in, Vec out) {
    Mat assembled = nullptr;
    PetscCall(MatShellGetContext(self, static_cast<void*>(&assembled)));
    return MatMult(assembled, in, out);
  };
  OK(MatShellSetOperation(shell, MATOP_MULT, reinterpret_cast<void (*)()>(multiply)));
  OK(KSPSetOperators(ksp, shell, A));
  OK(MatDestroy(&shell));
  EXPECT_NE(KSPSolve(ksp, b, x), 0);
  EXPECT_THAT(last_error, HasSubstr(preconditioner));
  OK(PetscOptionsInsertString(nullptr, preconditioner));
  OK(KSPSetFromOptions(ksp));
  expect_solved();
}

}  // namespace

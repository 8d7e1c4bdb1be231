// The order of the automatic choice's attempts, from a description of A alone. Nothing is solved.

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "solvers/automatic/fallback_plan.hpp"

namespace krylith::detail {
namespace {

using Names = std::vector<std::string>;
using testing::Contains;
using testing::ElementsAre;
using testing::Not;

MatrixTraits square(std::int64_t rows, const Profile& profile) {
  return {.shape = {rows, rows}, .nnz = 7 * rows, .profile = profile, .default_rtol = 1e-8};
}

MatrixTraits diffusion(std::int64_t rows) {
  return square(rows, {.hermitian = true, .diagonal_sign = 1, .diffusive = 1, .leaking = 0.01, .leak = 0.001});
}
MatrixTraits stiffness() { return square(1000, {.hermitian = true, .diagonal_sign = 1}); }
MatrixTraits saddle_point() { return square(1000, {.hermitian = true}); }
MatrixTraits circuit() { return square(1000, {}); }

std::string label(const SolverConfig& config) {
  return std::string(config.method->name) + " " + std::string(name_of(config.preconditioner)) +
         (config.mixed_precision ? " mixed" : "");
}

/// Every attempt, if each ends like `ending`.
Names attempts(const MatrixTraits& A, const SolveOptions& options, Trial ending = {.status = Status::stagnated}) {
  FallbackPlan plan(A, options);
  std::vector<Trial> trials;
  Names names;
  while (const auto next = plan.next(trials)) {
    names.push_back(label(*next));
    ending.config = *next;
    trials.push_back(ending);
  }
  return names;
}

/// The same, without the direct solver.
Names iterations(const MatrixTraits& A, SolveOptions options, const Trial& ending = {.status = Status::stagnated}) {
  options.allow_direct = false;
  return attempts(A, options, ending);
}

TEST(FallbackPlan, GoesStraightToTheDirectSolverUnlessAIsEllipticOrTiny) {
  EXPECT_THAT(attempts(stiffness(), {}), ElementsAre("direct none", "cg jacobi"));
  EXPECT_THAT(attempts(saddle_point(), {}), ElementsAre("direct none", "minres jacobi"));
  EXPECT_THAT(attempts(circuit(), {}), ElementsAre("direct none", "bicgstab jacobi", "gmres jacobi"));
  EXPECT_THAT(attempts(square(20, {.hermitian = true}), {}), ElementsAre("minres jacobi", "direct none"));
  EXPECT_THAT(attempts(diffusion(1'000'000), {}), ElementsAre("cg amg", "cg jacobi", "direct none"));

  MatrixTraits gap = circuit();
  gap.has_empty_rows = true;
  EXPECT_EQ(attempts(gap, {}).front(), "bicgstab jacobi");

  // On a GPU, multigrid is done with a large stiffness matrix before its ordering would be.
  MatrixTraits large = square(600'000, {.hermitian = true, .diagonal_sign = 1});
  large.on_gpu = true;
  EXPECT_THAT(attempts(large, {}), ElementsAre("cg jacobi", "cg amg", "direct none"));
}

TEST(FallbackPlan, RaisesTheDirectSolversBudgetAfterEachRefusal) {
  const SolveOptions options;
  FallbackPlan plan(saddle_point(), options);
  std::vector<Trial> trials;
  std::vector<double> budgets;
  while (const auto next = plan.next(trials)) {
    trials.push_back({*next, next->is_direct() ? std::nullopt : std::optional(Status::stagnated)});
    if (next->is_direct()) budgets.push_back(next->limits.multiplications);
  }
  ASSERT_EQ(budgets.size(), 3);
  EXPECT_LT(budgets[0], budgets[1]);
  EXPECT_EQ(budgets[2], HUGE_VAL);
  EXPECT_EQ(trials.size(), 3 + iterations(saddle_point(), {}).size());
}

TEST(FallbackPlan, TakesMultigridFirstOnlyForALargeEllipticProblem) {
  EXPECT_THAT(iterations(diffusion(1'000'000), {}),
              ElementsAre("cg amg", "cg jacobi", "cg ic0", "fgmres ilut", "fgmres ilut"));
  EXPECT_THAT(iterations(diffusion(1000), {}),
              ElementsAre("cg jacobi", "cg amg", "cg ic0", "fgmres ilut", "fgmres ilut"));
  EXPECT_THAT(iterations(stiffness(), {}), ElementsAre("cg jacobi", "cg ic0", "fgmres ilut", "fgmres ilut"));
}

TEST(FallbackPlan, PrefersFsaiToIncompleteCholeskyOnALargeGpuSystem) {
  MatrixTraits A = diffusion(100'000);
  A.on_gpu = true;
  EXPECT_THAT(iterations(A, {}), Contains("cg fsai"));
  EXPECT_THAT(iterations(A, {}), Not(Contains("cg ic0")));
}

TEST(FallbackPlan, LeavesCgOnceAHasProvedIndefinite) {
  EXPECT_THAT(iterations(stiffness(), {}, {.status = Status::indefinite}),
              ElementsAre("cg jacobi", "minres jacobi", "gmres ilu0", "fgmres ilut", "fgmres ilut"));
}

TEST(FallbackPlan, StrengthensTheFactorsOfAMatrixThatIsNotDefinite) {
  EXPECT_THAT(iterations(saddle_point(), {}), ElementsAre("minres jacobi", "gmres ilu0", "fgmres ilut", "fgmres ilut"));
  EXPECT_THAT(iterations(circuit(), {}),
              ElementsAre("bicgstab jacobi", "gmres ilu0", "gmres jacobi", "fgmres ilut", "fgmres ilut"));
}

TEST(FallbackPlan, KeepsToWhatTheOptionsName) {
  EXPECT_THAT(attempts(circuit(), {.solver = "idr", .preconditioner = "ilu0"}), ElementsAre("idr ilu0"));
  EXPECT_THAT(attempts(circuit(), {.solver = "direct"}), ElementsAre("direct none"));
  EXPECT_THAT(attempts(stiffness(), {.solver = "cg"}), ElementsAre("cg jacobi", "cg ic0"));
  EXPECT_THAT(attempts(stiffness(), {.preconditioner = "ic0"}), ElementsAre("cg ic0", "gmres ic0"));
  EXPECT_THAT(attempts(stiffness(), {.preconditioner = "ilut"}), ElementsAre("gmres ilut", "bicgstab ilut"));
  EXPECT_THAT(attempts(circuit(), {.allow_direct = false}), Not(Contains("direct none")));
}

TEST(FallbackPlan, AsksNothingOfAnOperatorWithoutEntries) {
  EXPECT_THAT(attempts({.shape = {10, 10}, .has_entries = false}, {}), ElementsAre("gmres none", "bicgstab none"));
  EXPECT_THAT(attempts({.shape = {20, 10}, .has_entries = false}, {}), ElementsAre("lsmr none"));
}

TEST(FallbackPlan, ScalesColumnsOnlyWhereTheSolutionIsUnique) {
  EXPECT_THAT(attempts({.shape = {20, 10}, .nnz = 40, .profile = Profile{}}, {}),
              ElementsAre("lsmr jacobi", "direct none"));
  EXPECT_THAT(attempts({.shape = {10, 20}, .nnz = 40, .profile = Profile{}}, {}),
              ElementsAre("lsmr none", "direct none"));
}

TEST(FallbackPlan, TakesAFlexibleMethodForAnInnerIteration) {
  MatrixTraits A = stiffness();
  A.given = MatrixTraits::Given::variable;
  EXPECT_EQ(attempts(A, {}).front(), "fgmres auto");
  EXPECT_THAT(attempts(A, {.solver = "gmres"}), ElementsAre("fgmres auto"));
}

TEST(FallbackPlan, ResumesAnAttemptThatWasCutShort) {
  const Names names =
      iterations(stiffness(), {}, {.status = Status::iteration_limit, .abandoned = true, .residual = 1});
  EXPECT_THAT(names, ElementsAre("cg jacobi", "cg ic0", "fgmres ilut", "fgmres ilut", "cg jacobi"));
}

TEST(FallbackPlan, RepeatsAMixedAttemptInDouble) {
  EXPECT_THAT(iterations(stiffness(), {.mixed_precision = true}),
              ElementsAre("cg jacobi mixed", "cg jacobi", "cg ic0", "fgmres ilut", "fgmres ilut"));
}

}  // namespace
}  // namespace krylith::detail

// The automatic choice over ranks, and what it chooses among.

#include "distributed/world.hpp"

namespace krylith::test {
namespace {

/// Returns the result over the ranks, after comparing it with one process's.
template <class T>
Result expect_choice_of_one_process(SplitSystem<T>& system, SolveOptions options = {}) {
  options.allow_direct = false;
  options.rtol = 1e-8;
  const Result result = system.solve(options);
  const Result alone = solve(system.whole.A, system.whole.b, system.whole.zeros(), options);
  EXPECT_TRUE(converged(result));
  EXPECT_EQ(result.solver(), alone.solver());
  EXPECT_EQ(result.preconditioner(), alone.preconditioner());
  EXPECT_EQ(result.options().reduce, alone.options().reduce);
  EXPECT_LE(result.iterations(), 1.25 * static_cast<double>(alone.iterations()) + 2);
  return result;
}

EXECUTOR_TEST(SplitChoice, SplitsAFlowIntoItsFields) {
  for (const char* name : {"stokes", "oseen"}) {
    const Matrix matrix = from_gallery(name, 4);
    SplitSystem<double> system(exec, matrix, Stretch::none_on(1, matrix.rows()));
    EXPECT_EQ(expect_choice_of_one_process(system).preconditioner(), "block") << name;
    for (const auto schur : {SchurApproximation::simple, SchurApproximation::lsc})
      expect_choice_of_one_process(system, {.preconditioner = "block", .block = {.schur = schur}});
  }
}

EXECUTOR_TEST(SplitChoice, TakesFieldsBySizeAndSolversForThem) {
  SplitSystem<double> system(exec, from_gallery("elasticity", 4));
  const BlockOptions by_axis{.field0 = {.size = 2}, .field1 = {.size = 1, .solver = "cg", .preconditioner = "jacobi"}};
  expect_choice_of_one_process(system, {.preconditioner = "block", .block = by_axis});
}

EXECUTOR_TEST(SplitChoice, FindsAReservoirsPressure) {
  const Matrix matrix = from_gallery("reservoir", 11);
  for (const Stretch own : Stretch::awkward(matrix.rows())) {
    SplitSystem<double> system(exec, matrix, own);
    EXPECT_EQ(expect_choice_of_one_process(system).preconditioner(), "cpr");
  }
}

EXECUTOR_TEST(SplitChoice, ReducesIdentityRowsScaledRowsAndConstraints) {
  Matrix fixed = from_gallery("diffusion5", 40);
  Matrix rescaled = fixed;
  for (std::int64_t i = 0; i < fixed.rows(); ++i) {
    for (std::int64_t k = fixed.row_offsets[i]; k < fixed.row_offsets[i + 1]; ++k) {
      if (i % 37 == 0) fixed.values[k] = fixed.columns[k] == i ? 1 : 0;
      rescaled.values[k] *= static_cast<double>(1 + i % 7);
    }
  }
  for (const Matrix& matrix : {fixed, rescaled, from_gallery("power_grid", 30)}) {
    for (const Matrix& numbered : {matrix, shuffled(matrix)}) {
      SplitSystem<double> system(exec, numbered, Stretch::none_on(1, matrix.rows()));
      const SolveOptions options{.solver = "cg", .preconditioner = "amg", .rtol = 1e-8, .reduce = true};
      expect_choice_of_one_process(system, options);
      expect_choice_of_one_process(system);

      Solver<double> solver(system.A, options);
      system.scale_values(3);
      EXPECT_TRUE(converged(system.solve_by(solver, 1e-8)));
    }
  }
}

EXECUTOR_TEST(SplitChoice, WritesNothingToALoneRanksView) {
  for (const char* name : {"diffusion5", "stokes", "reservoir"}) {
    const System<double> system(exec, from_gallery(name, 4));
    const Csr<double>& A = system.A;
    const auto offsets = A.row_offsets();
    const auto columns = A.columns();
    const auto values = A.values();
    const auto view = Csr<double>::view(exec, A.rows(), A.cols(), offsets.data(), columns.data(), values.data());
    const std::string_view kind = name;
    const SolveOptions options = kind == "diffusion5"
                                     ? SolveOptions{.solver = "cg", .preconditioner = "amg", .reduce = true}
                                     : SolveOptions{.preconditioner = kind == "stokes" ? "block" : "cpr"};
    EXPECT_TRUE(
        converged(solve(mpi::Matrix<double>::from_rows(MPI_COMM_SELF, view), system.b, system.zeros(), options)))
        << name;
  }
}

EXECUTOR_TEST(SplitChoice, ScalesBackAChainThatCrossesBetweenRanksAtEveryStep) {
  Matrix matrix = shuffled(shifted_by(chain(std::vector(20'000, 1.0)), 1e-2));
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k)
      matrix.values[k] *= static_cast<double>(1 + i % 7);
  }
  SplitSystem<double> system(exec, matrix);
  expect_choice_of_one_process(system, {.solver = "cg", .preconditioner = "jacobi", .reduce = true});
}

EXECUTOR_TEST(SplitChoice, RepartitionsAShuffledMatrixForItsSubdomains) {
  const Matrix matrix = from_gallery("diffusion5", 48);
  const auto iterations = [&](const Matrix& numbered) {
    return SplitSystem<double>(exec, numbered, Stretch::even(matrix.rows()))
        .solve({.solver = "cg", .preconditioner = "direct", .schwarz = {.overlap = 1, .aggregates = 0}})
        .iterations();
  };
  EXPECT_LE(iterations(shuffled(matrix)), 2 * iterations(matrix));
}

SCALAR_TEST(SplitDirect, GathersTheMatrixAndSharesItsSummary) {
  for (const Stretch own : Stretch::awkward(144)) {
    SplitSystem<T> system(exec, convection(12), own);
    Direct<T> direct(system.A, {.rtol = rtol<T>});
    EXPECT_LE(system.solve_by(direct).iterations(), 2);
    const FactorSummary alone = Direct<T>(system.whole.A).summary();
    EXPECT_EQ(direct.summary().method, alone.method);
    EXPECT_EQ(direct.summary().entries, alone.entries);

    system.scale_values(2);
    direct.refresh();
    EXPECT_LE(system.solve_by(direct).iterations(), 2);
    EXPECT_NEAR(direct.summary().log_determinant, alone.log_determinant + 144 * std::log(2.0), 1e-2);
  }
}

EXECUTOR_TEST(SplitDirect, IsTheLastResort) {
  SKIP_ON_ONE_RANK();
  SplitSystem<double> system(exec, shifted_by(from_gallery("diffusion5", 40), -1.5));
  const Result result = system.solve({.max_iterations = 30});
  EXPECT_TRUE(converged(result));
  EXPECT_EQ(result.solver(), "direct");
  EXPECT_GT(result.attempts().size(), 1);
  EXPECT_NE(system.solve({.max_iterations = 30, .allow_direct = false}).solver(), "direct");
}

EXECUTOR_TEST(SplitDirect, AsAPartOfAFollowsOneRanksValues) {
  SplitSystem<double> system(exec, diffusion(8));
  const Operator<double> nearly_identity = Direct<double>(system.A) * system.A;
  if (is_last_rank()) scale(2, Dense<double>::view(exec, system.rows.values().data(), system.rows.nnz()));
  EXPECT_LE(solve(nearly_identity, system.b, system.x, {.rtol = 1e-8}).iterations(), 1);
}

EXECUTOR_TEST(SplitDirect, StopsEverywhereAtOneRanksTimeLimit) {
  SplitSystem<double> system(exec, from_gallery("diffusion5", 40));
  Direct<double> direct(system.A, {.time_limit = is_last_rank() ? 0 : infinity});
  EXPECT_ERROR(direct.summary(), InvalidArgument, "has no factors");
  direct.refresh();
  EXPECT_TRUE(ended(direct.solve(system.b, system.x), Status::time_limit));
}

}  // namespace
}  // namespace krylith::test

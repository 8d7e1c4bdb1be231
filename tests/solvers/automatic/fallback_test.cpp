// What the automatic choice does when its first pick fails, and what it says of that.

#include <algorithm>
#include <cmath>
#include <sstream>

#include "krylith/krylith.hpp"
#include "preconditioners/checks.hpp"
#include "support/errors.hpp"
#include "support/grids.hpp"

namespace krylith::test {
namespace {

/// A Laplacian shifted into its spectrum, with a drift: Jacobi and ILU(0) get nowhere, and ILUT does.
Matrix waves(double shift = 3.1, int side = 32) {
  Matrix matrix = matrix_of({.side = side});
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
      if (matrix.columns[k] == i) matrix.values[k] -= shift;
      if (matrix.columns[k] == i + 1) matrix.values[k] += 0.01;
    }
  }
  return matrix;
}

/// With these options, ILUT is too weak for `waves`.
constexpr FactorOptions feeble{.drop_tolerance = 1, .fill_limit = 1};

std::string course(const Result& result) {
  std::string text;
  for (const Attempt& attempt : result.attempts()) text += attempt.solver + " " + attempt.preconditioner + ", ";
  return text.substr(0, text.size() - 2);
}

bool warns_of_error(const Result& result) {
  return std::ranges::any_of(result.warnings(),
                             [](const std::string& text) { return text.find("error") != std::string::npos; });
}

EXECUTOR_TEST(Fallback, FallsBackEarlyAndListsItsAttempts) {
  const System<double> system(exec, waves(3.1, 40));
  const auto x = system.zeros();
  const Result result = kl::solve(system.A, system.b, x, {.allow_direct = false});
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(honest(result, system.A, system.b, x, 1e-8));
  ASSERT_EQ(course(result), "bicgstab jacobi, gmres ilu0, gmres jacobi, fgmres ilut");
  for (const Attempt& attempt : result.attempts()) {
    EXPECT_NE(attempt.reason, "");
    EXPECT_EQ(attempt.ending == "converged", attempt.preconditioner == "ilut");
    EXPECT_EQ(attempt.cut_short, attempt.ending == "was too slow");
    EXPECT_LE(attempt.iterations, 1200);
  }
  std::ostringstream text;
  text << result;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "tried bicgstab with jacobi, because A is not symmetric: ", text.str());
}

EXECUTOR_TEST(Fallback, GoesStraightToTheDirectSolverWhereIterationsAreSlow) {
  const System<double> system(exec, waves(3.1, 40));
  const Result result = kl::solve(system.A, system.b, system.zeros());
  EXPECT_TRUE(converged(result));
  EXPECT_EQ(course(result), "direct none");
  EXPECT_EQ(choose(system.A).solver, "direct");
  EXPECT_EQ(make_preconditioner(system.A).name(), "jacobi");
}

EXECUTOR_TEST(Fallback, GivesOptionsThatReproduceTheWinner) {
  const System<double> system(exec, waves());
  const auto guess = dense<double>(exec, fractions(system.A.rows(), 1));
  const auto x = guess.clone();
  const Result climbed = kl::solve(system.A, system.b, x, {.history = true, .allow_direct = false});
  const Result straight = kl::solve(system.A, system.b, guess, climbed.options());
  EXPECT_EQ(straight.attempts().size(), 1);
  EXPECT_TRUE(same_course(straight, climbed));
  EXPECT_TRUE(same_bits(numbers_in(guess), numbers_in(x)));
}

EXECUTOR_TEST(Fallback, DecidesAlikeWhateverTheBatch) {
  const System<double> system(exec, waves());
  const auto counts = [&](int batch) {
    std::vector<std::int64_t> iterations;
    for (const Attempt& attempt :
         kl::solve(system.A, system.b, system.zeros(), {.batch = batch, .allow_direct = false}).attempts())
      iterations.push_back(attempt.iterations);
    return iterations;
  };
  EXPECT_EQ(counts(7), counts(256));
}

EXECUTOR_TEST(Fallback, RemembersTheAttemptThatWorkedUntilItFails) {
  const System<double> easy(exec, waves(-4));
  const System<double> hard(exec, waves());
  const auto A = csr<double>(exec, waves(-4));
  Solver<double> solver(A, {.allow_direct = false, .guess_history = 0});
  EXPECT_EQ(course(solver.solve(easy.b, easy.zeros())), "bicgstab jacobi");
  set_values(A, waves().values);
  solver.refresh();
  EXPECT_EQ(course(solver.solve(hard.b, hard.zeros())), "bicgstab jacobi, gmres ilu0, gmres jacobi, fgmres ilut");
  const Result again = solver.solve(easy.b, hard.zeros());
  EXPECT_TRUE(converged(again));
  EXPECT_EQ(course(again), "fgmres ilut");

  // Without a refresh, the factors are of another matrix.
  set_values(A, waves(-4).values);
  const Result stale = solver.solve(easy.b, easy.zeros());
  EXPECT_TRUE(converged(stale));
  EXPECT_EQ(course(stale), "fgmres ilut, bicgstab jacobi");
}

EXECUTOR_TEST(Fallback, SetsAStaleWinnerUpAgain) {
  const auto A = csr<double>(exec, waves());
  const auto b = dense<double>(exec, fractions(A.rows(), 1));
  Solver<double> solver(A, {.factor = feeble});
  EXPECT_EQ(solver.solve(b, Dense<double>::zeros(exec, A.rows())).solver(), "direct");
  solver.refresh();
  Matrix other = waves();
  other.values = combine(0.01, other.values, 1, fractions(std::ssize(other.values), 2));
  set_values(A, other.values);
  const Result result = solver.solve(b, Dense<double>::zeros(exec, A.rows()));
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(course(result).starts_with("direct none, ")) << result;
  EXPECT_EQ(result.solver(), "direct");
}

EXECUTOR_TEST(Fallback, FollowsGmresWithBicgstabIfMatrixFree) {
  const System<double> system(exec, matrix_of({.side = 20}));
  const Result result =
      kl::solve(as_callable<double>(system.A), system.b, system.zeros(), {.max_iterations = 100, .restart = 1});
  EXPECT_TRUE(converged(result));
  EXPECT_EQ(course(result), "gmres none, bicgstab none");
}

EXECUTOR_TEST(Fallback, LeavesTheGuessIfItsFirstFactorisationIsCancelled) {
  const System<double> system(exec, convection(9));
  int calls = 0;
  Direct<double> solver(system.A, {.progress = [&](const Progress&) { return ++calls > 1; }});
  const auto x = Dense<double>::filled(exec, 81, 1);
  const Result cancelled = solver.solve(system.b, x);
  EXPECT_TRUE(ended(cancelled, Status::cancelled));
  EXPECT_TRUE(honest(cancelled, system.A, system.b, x));
  EXPECT_EQ(cancelled.solver(), "direct");
  EXPECT_TRUE(holds(x, Numbers(81, 1)));
  EXPECT_TRUE(converged(solver.solve(system.b, x)));
}

EXECUTOR_TEST(Fallback, EndsAtTheDirectSolverOnlyIfAllowed) {
  const System<double> system(exec, waves());
  SolveOptions options{.max_iterations = 3, .factor = feeble};
  const Result direct = kl::solve(system.A, system.b, system.zeros(), options);
  EXPECT_TRUE(converged(direct));
  EXPECT_EQ(direct.solver() + " " + direct.preconditioner(), "direct none");

  options.allow_direct = false;
  const auto x = system.zeros();
  const Result failed = kl::solve(system.A, system.b, x, options);
  EXPECT_TRUE(ended(failed, Status::iteration_limit));
  EXPECT_TRUE(honest(failed, system.A, system.b, x));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "try the direct solver", failed.diagnosis());
  for (const Attempt& attempt : failed.attempts()) {
    EXPECT_NE(attempt.solver, "direct");
    EXPECT_GE(attempt.relative_residual, failed.relative_residual()) << "the best x is kept";
  }
}

EXECUTOR_TEST(Fallback, KeepsToANamedSolverOrPreconditioner) {
  const System<double> system(exec, waves());
  const auto course_with = [&](const SolveOptions& options) {
    return course(kl::solve(system.A, system.b, system.zeros(), options));
  };
  EXPECT_EQ(course_with({.solver = "gmres"}), "gmres jacobi, gmres ilu0, gmres ilut");
  EXPECT_EQ(course_with({.preconditioner = "ilut"}), "gmres ilut");
  EXPECT_EQ(course_with({.preconditioner = "jacobi", .max_iterations = 5}), "bicgstab jacobi");
}

SCALAR_TEST(Fallback, TurnsToMinresWhenCgFindsAIndefinite) {
  const auto A = csr<T>(exec, from_rows({{1, 2}, {2, 1}}));
  const auto x = Dense<T>::zeros(exec, 2);
  const Result result = kl::solve(A, dense<T>(exec, {1, -1.5}), x, {.allow_direct = false});
  EXPECT_EQ(course(result), "cg jacobi, minres jacobi");
  EXPECT_EQ(result.attempts()[0].status, Status::indefinite);
  EXPECT_TRUE(holds(x, {-4. / 3, 3.5 / 3}, accuracy<T>));
}

EXECUTOR_TEST(Fallback, StartsALargeEllipticProblemWithAmg) {
  const System<double> system(exec, matrix_of({.side = exec.is_gpu() ? 700 : 150}));
  const Result result = kl::solve(system.A, system.b, system.zeros());
  EXPECT_EQ(course(result), "cg amg");
  EXPECT_EQ(result.amg_summary().value_or(AmgSummary{}).levels.at(0).rows, system.A.rows());
  EXPECT_FALSE(warns_of_error(result));
}

EXECUTOR_TEST(Fallback, KeepsTheBestXOfEachColumn) {
  const System<double> system(exec, side_by_side(waves(), diagonal({2, 0})));
  const std::int64_t n = system.A.rows();
  Numbers columns(3 * n);
  std::ranges::copy(numbers_in(system.b), columns.begin());
  columns[2 * n - 2] = 1;  // for the first attempt
  columns[3 * n - 1] = 1;  // for none
  const auto b = dense<double>(exec, columns, 3);
  const auto x = Dense<double>::zeros(exec, n, 3);
  const Result result = kl::solve(system.A, b, x);
  for (const int j : {0, 1, 2}) {
    EXPECT_EQ(result.column(j).converged(), j < 2);
    EXPECT_TRUE(honest(result.column(j), system.A, b.column(j), x.column(j), 1e-8));
  }
}

EXECUTOR_TEST(Fallback, StopsWhenCancelled) {
  const System<double> system(exec, waves());
  const auto until_the_first_set_up = [](const Progress& progress) { return !std::isinf(progress.relative_residual); };
  const auto x = system.zeros();
  const Result result = kl::solve(system.A, system.b, x, {.progress = until_the_first_set_up, .allow_direct = false});
  EXPECT_TRUE(ended(result, Status::cancelled));
  EXPECT_TRUE(honest(result, system.A, system.b, x));
  ASSERT_EQ(result.attempts().size(), 2);
  EXPECT_EQ(result.attempts()[1].status, std::nullopt);
}

SCALAR_TEST(Diagnosis, TriesNoOtherMethodBelowWhatRoundingAllows) {
  for (const Matrix& matrix : {diffusion(9), convection(9)}) {
    const auto b = dense<T>(exec, fractions(81, 1));
    const Result result = kl::solve(csr<T>(exec, matrix), b, Dense<T>::zeros(exec, 81), {.rtol = epsilon<T> / 100});
    EXPECT_TRUE(ended(result, Status::stagnated));
    EXPECT_EQ(result.attempts().size(), 1);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "rounding limits", result.diagnosis());
  }
}

EXECUTOR_TEST(Diagnosis, NamesWhatIsWrongWithTheMatrix) {
  const auto diagnosis = [&](const Matrix& matrix) {
    const auto A = csr<double>(exec, matrix);
    const auto x = Dense<double>::zeros(exec, A.cols());
    const Result result = kl::solve(A, Dense<double>::filled(exec, A.rows(), 1), x);
    EXPECT_TRUE(all_finite(numbers_in(x)));
    return result.diagnosis();
  };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "row 1, counting from 0, is empty", diagnosis(diagonal({3, 0, 1})));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "row 2 of A", diagnosis(diagonal({3, 1, not_a_number})));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "inconsistent", diagnosis(from_rows({{1, 2}, {2, 4}})));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "inconsistent", diagnosis(from_rows({{1, 0, 0}, {2, 0, 0}, {0, 1, 1}})));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "rows sum to zero", diagnosis(matrix_of({.side = 20, .insulated = true})));
}

EXECUTOR_TEST(Diagnosis, EstimatesTheConditionNumber) {
  const System<double> system(exec, from_gallery("poisson7", 12));
  const Result result = kl::solve(system.A, system.b, system.zeros());
  EXPECT_FALSE(warns_of_error(result));
  EXPECT_NEAR(std::log10(result.condition_estimate()), std::log10(68), 1);
}

SCALAR_TEST(Degenerate, MatricesGiveAFiniteXWithEveryPreconditioner) {
  const std::vector<Matrix> matrices = {from_rows({{1, 1, 0}, {1, 1, 1}, {0, 1, 1}}),  // a zero pivot
                                        from_rows({{0, 1, 0}, {1, 0, 1}, {0, 1, 2}}),  // no diagonal
                                        from_rows({{1, 1, 1}, {1, 0, 0}, {1, 0, 0}}),  // structurally singular
                                        from_rows({{1, 2, 0}, {0, 0, 0}, {3, 4, 0}}),  // an empty row and column
                                        from_rows({{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}), Matrix{}};
  std::vector<SolveOptions> choices = {{.solver = "direct"}};
  for (const std::string& name : preconditioner_names()) {
    choices.push_back({.preconditioner = name, .max_iterations = 20});
    choices.push_back(
        {.preconditioner = name, .max_iterations = 20, .factor = {.equilibration = false, .matching = false}});
  }
  for (const Matrix& matrix : matrices) {
    const auto A = csr<T>(exec, matrix);
    const auto b = dense<T>(exec, small_integers(A.rows(), 2));
    for (const SolveOptions& options : choices) {
      SCOPED_TRACE(options.solver + " " + options.preconditioner);
      const auto x = Dense<T>::zeros(exec, A.cols());
      const Result result = kl::solve(A, b, x, options);
      EXPECT_TRUE(all_finite(numbers_in(x)));
      EXPECT_NE(result.status(), Status::non_finite);
      EXPECT_EQ(result.converged(), true_residual(A, b, x) <= default_rtol<T>) << result;
    }
  }
}

SCALAR_TEST(Direct, SolvesInOneStepAndFollowsARefresh) {
  const System<T> system(exec, convection(12));
  const auto A = csr<T>(exec, diffusion(12));
  Direct<T> solver(A);
  set_values(A, convection(12).values);
  solver.refresh();
  const auto x = system.zeros();
  EXPECT_EQ(solver.solve(system.b, x).iterations(), 1);
  EXPECT_TRUE(holds(x, system.answer, 100 * epsilon<T>));
  EXPECT_ERROR(Solver<T>(A, {.solver = "direct", .preconditioner = "jacobi"}), InvalidArgument, "no preconditioner");
}

}  // namespace
}  // namespace krylith::test

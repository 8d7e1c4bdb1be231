// Small systems with known answers. Each stands for a kind of fault that iterative solvers are prone to.

#include <cmath>

#include "krylith/krylith.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

struct Solution {
  Result result;
  Numbers x;
};

/// Solves from the guess, or from zero, and checks that the result is honest.
template <class T>
Solution solved(const Executor& exec, const Matrix& matrix, const Numbers& rhs, const SolveOptions& options,
                Numbers guess = {}) {
  guess.resize(rhs.size());
  const auto A = csr<T>(exec, matrix);
  const auto b = dense<T>(exec, rhs);
  const auto x = dense<T>(exec, guess);
  const Result result = kl::solve(A, b, x, options);
  EXPECT_TRUE(honest(result, A, b, x, options.rtol.value_or(0)));
  return {result, numbers_in(x)};
}

testing::AssertionResult reaches(const Solution& solution, const Numbers& answer, double tolerance) {
  return solution.result.converged() ? match(solution.x, answer, tolerance) : converged(solution.result);
}

SCALAR_SOLVER_TEST(KnownAnswer, Symmetric) {
  const auto solution = solved<T>(exec, small_symmetric(), {6, 10, 8}, options);
  EXPECT_TRUE(reaches(solution, {1, 2, 3}, accuracy<T>));
  EXPECT_EQ(solution.result.iterations(), 3);
}

SCALAR_SOLVER_TEST(KnownAnswer, NonsymmetricInAnyOrder, "bicgstab", "gmres") {
  for (const char* preconditioner : {"none", "jacobi"}) {
    options.preconditioner = preconditioner;
    for (const Matrix& matrix : {small_nonsymmetric(), scrambled(small_nonsymmetric())}) {
      EXPECT_TRUE(reaches(solved<T>(exec, matrix, {6, 15, 24}, options), {1, 2, 3}, accuracy<T>));
    }
  }
}

SCALAR_SOLVER_TEST(KnownAnswer, ZeroRightHandSide) {
  for (const double guess : {0, 7}) {
    const auto solution = solved<T>(exec, small_symmetric(), {0, 0, 0}, options, Numbers(3, guess));
    EXPECT_TRUE(reaches(solution, {0, 0, 0}, 0));
    EXPECT_EQ(solution.result.iterations(), 0);
  }
}

SCALAR_SOLVER_TEST(KnownAnswer, ExactGuess) {
  for (const double tolerance : {rtol<T>, 0.}) {
    options.rtol = tolerance;
    const auto solution = solved<T>(exec, small_symmetric(), {6, 10, 8}, options, {1, 2, 3});
    EXPECT_TRUE(reaches(solution, {1, 2, 3}, 0));
    EXPECT_EQ(solution.result.iterations(), 0);
  }
}

SCALAR_SOLVER_TEST(KnownAnswer, ExactAnswerInMidStep) {
  const auto one_eigenvalue = solved<T>(exec, diagonal({5, 5}), {10, 15}, options);
  EXPECT_TRUE(reaches(one_eigenvalue, {2, 3}, 8 * epsilon<T>));
  EXPECT_EQ(one_eigenvalue.result.iterations(), 1);

  const auto two_eigenvalues = solved<T>(exec, diagonal({2, 2, 5, 5}), {2, 4, 15, 20}, options);
  EXPECT_TRUE(reaches(two_eigenvalues, {1, 2, 3, 4}, 8 * epsilon<T>));
  EXPECT_EQ(two_eigenvalues.result.iterations(), 2);
}

SCALAR_SOLVER_TEST(KnownAnswer, BreakdownIsOvercome, "bicgstab", "gmres") {
  // BiCGSTAB's second residual is orthogonal to its shadow vector.
  const Matrix matrix = from_rows({{1, 0, 0}, {1, 2, 0}, {0, 1, 4}});
  EXPECT_TRUE(reaches(solved<T>(exec, matrix, {8, 0, 0}, options), {8, -4, 1}, accuracy<T>));
}

SCALAR_SOLVER_TEST(KnownAnswer, PreconditionedResidualDoesNotMislead) {
  options.preconditioner = "auto";
  options.max_iterations = 50;
  const auto A = csr<T>(exec, diagonal({1, 2}));
  const auto b = dense<T>(exec, {1, 2});
  const auto x = Dense<T>::zeros(exec, 2);
  const Result result = Solver<T>(A, csr<T>(exec, diagonal({1, 1e-12})), options).solve(b, x);
  EXPECT_TRUE(honest(result, A, b, x));
  EXPECT_EQ(result.converged(), static_cast<bool>(holds(x, {1, 1}, accuracy<T>))) << result;
}

SOLVER_TEST(KnownAnswer, DriftingRecurrenceIsCaught) {
  options.rtol = 1e-12;
  const Result result = solved<float>(exec, diagonal({3, 7}), {1, 1}, options).result;
  EXPECT_TRUE(ended(result, Status::stagnated));
  EXPECT_NEAR(result.relative_residual(), 3.8e-8, 0.05e-8) << "the residual of the nearest floats to 1/3 and 1/7";
}

SCALAR_SOLVER_TEST(KnownAnswer, LimitInsideARestartCycle, "gmres") {
  options.max_iterations = 1;
  const auto [result, x] = solved<T>(exec, diagonal({1, 2}), {1, 1}, options);
  EXPECT_TRUE(ended(result, Status::iteration_limit));
  EXPECT_TRUE(match(x, {0.6, 0.6}, 8 * epsilon<T>));
  EXPECT_NEAR(result.relative_residual(), 0.316228, 1e-6);
}

SCALAR_SOLVER_TEST(KnownAnswer, RestartingStalls, "gmres") {
  const Matrix shift = from_rows({{0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}});
  options.restart = 2;
  EXPECT_TRUE(ended(solved<T>(exec, shift, {1, 0, 0, 0}, options).result, Status::stagnated));

  options.restart = 4;
  const auto solution = solved<T>(exec, shift, {1, 0, 0, 0}, options);
  EXPECT_TRUE(reaches(solution, {0, 0, 0, 1}, epsilon<T>));
  EXPECT_EQ(solution.result.iterations(), 4);
}

SCALAR_SOLVER_TEST(KnownAnswer, ScaledRightHandSide) {
  const Numbers b{6, 10, 8};
  const auto plain = solved<T>(exec, small_symmetric(), b, options);
  for (const int exponent : {-600, -70, 70, 600}) {
    if (is_single<T> && std::abs(exponent) > 70) continue;
    const double factor = std::ldexp(1, exponent);
    const auto solution = solved<T>(exec, small_symmetric(), scaled(factor, b), options);
    EXPECT_TRUE(reaches(solution, scaled(factor, plain.x), 0)) << exponent;
    EXPECT_EQ(solution.result.iterations(), plain.result.iterations()) << exponent;
  }
}

SCALAR_SOLVER_TEST(KnownAnswer, SingularButConsistent) {
  for (const char* preconditioner : {"none", "jacobi"}) {
    options.preconditioner = preconditioner;
    const auto [result, x] = solved<T>(exec, from_rows({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}), {-1, -1, 2}, options);
    EXPECT_TRUE(converged(result));
    EXPECT_TRUE(match({x[1] - x[0], x[2] - x[0]}, {1, 3}, accuracy<T>)) << "x is fixed only up to a constant";
  }
}

SCALAR_SOLVER_TEST(KnownAnswer, SingularAndInconsistent) {
  const Result result = solved<T>(exec, diagonal({3, 0}), {3, 4}, options).result;
  EXPECT_FALSE(result.converged());
  EXPECT_LE(result.relative_residual(), 1) << result;
}

SOLVER_TEST(KnownAnswer, Conjugation, "bicgstab", "gmres") {
  const Number i(0, 1);
  const Matrix matrix = from_rows({{2. + i, 1, 0}, {i, 3, 1. - i}, {0, 2, 1. + 2. * i}});
  const auto solution = solved<Number>(exec, matrix, {2. + 2. * i, 2. * i, 3. + 3. * i}, options);
  EXPECT_TRUE(reaches(solution, {1, i, 1. - i}, accuracy<Number>));
  EXPECT_LE(solution.result.iterations(), 3);
}

SCALAR_SOLVER_TEST(KnownAnswer, JacobiOnAZeroDiagonal, "bicgstab", "gmres") {
  options.preconditioner = "jacobi";
  const auto solution = solved<T>(exec, from_rows({{0, 3}, {2, 1}}), {6, 4}, options);
  EXPECT_TRUE(reaches(solution, {1, 2}, accuracy<T>));
  ASSERT_EQ(solution.result.warnings().size(), 1U);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "row 0", solution.result.warnings().front());
}

SOLVER_TEST(KnownAnswer, EmptySystem) {
  for (const char* preconditioner : {"none", "jacobi"}) {
    options.preconditioner = preconditioner;
    const Result result = solved<double>(exec, Matrix(), {}, options).result;
    EXPECT_TRUE(converged(result));
    EXPECT_EQ(result.iterations(), 0);
  }
}

}  // namespace
}  // namespace krylith::test

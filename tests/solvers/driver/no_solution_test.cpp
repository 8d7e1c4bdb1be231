// A residual that rounding keeps high is excused only where there is a solution, and a solve with none ends early.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "krylith/krylith.hpp"
#include "support/grids.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

using testing::HasSubstr;

/// Mixed Darcy flow along a line, with the flux first and then the pressure. The permeability is in square metres.
Matrix darcy(int cells, double permeability) {
  Matrix matrix{.cols = std::int64_t{2} * cells};
  for (int i = 0; i < cells; ++i) {
    matrix.add(i, (2 + std::sin(i)) / permeability);
    if (i > 0) matrix.add(cells + i - 1, -1);
    matrix.add(cells + i, 1);
    matrix.end_row();
  }
  for (int i = 0; i < cells; ++i) {
    matrix.add(i, 1);
    if (i + 1 < cells) matrix.add(i + 1, -1);
    matrix.end_row();
  }
  return matrix;
}

EXECUTOR_TEST(RoundingFloor, DoesNotFailARightAnswer) {
  constexpr int n = 200'000;
  const auto A = csr<double>(exec, chain(std::vector<double>(n + 1, 1)));
  Numbers parabola(n);
  for (int i = 0; i < n; ++i) parabola[i] = 0.15 * (i + 1) * (n - i);
  const auto x = Dense<double>::zeros(exec, n);
  const Result result = kl::solve(A, Dense<double>::filled(exec, n, 0.3), x);
  EXPECT_TRUE(converged(result));
  EXPECT_GT(result.relative_residual(), 1e-8);
  EXPECT_THAT(result.note(), HasSubstr("counts as converged"));
  EXPECT_LE(relative_error(numbers_in(x), parabola), 1e-5);
  EXPECT_EQ(result.attempts().size(), 1);
}

EXECUTOR_TEST(RoundingFloor, EndsTheClimb) {
  constexpr int cells = 300;
  Numbers b(std::size_t{2} * cells);
  for (int i = 0; i < cells; ++i) b[cells + i] = 1 + std::cos(i) / 2;
  const auto A = csr<double>(exec, darcy(cells, 1e-12));
  for (const SolveOptions& options : {SolveOptions{}, {.rtol = 1e-8}}) {
    const auto x = Dense<double>::zeros(exec, A.cols());
    const Result result = kl::solve(A, dense<double>(exec, b), x, options);
    EXPECT_TRUE(ended(result, options.rtol ? Status::stagnated : Status::converged));
    EXPECT_LE(result.attempts().back().iterations, 100) << result;
    EXPECT_LE(result.attempts().size(), 2) << result;
    // The last cell's source alone feeds its flux.
    EXPECT_NEAR(numbers_in(x)[cells - 1].real(), b.back().real(), 1e-9);
  }
}

EXECUTOR_TEST(RoundingFloor, NeverExcusesASystemWithNoSolution) {
  // Scaled rows keep the null space of A's transpose from being known.
  Matrix matrix = matrix_of({.side = 12, .insulated = true});
  Numbers b = reference_product<double>(matrix, fractions(144, 1));
  for (const double inconsistency : {1.0, 1e-3, 1e-6}) {
    Matrix scaled_rows = matrix;
    Numbers scaled_b = b;
    for (int i = 0; i < 144; ++i) {
      scaled_b[i] = (b[i] + inconsistency) * (1.0 + i % 3);
      for (auto k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) scaled_rows.values[k] *= 1.0 + i % 3;
    }
    for (const SolveOptions& options : {SolveOptions{.max_iterations = 300}, {.solver = "direct"}}) {
      const Result result = kl::solve(csr<double>(exec, scaled_rows), dense<double>(exec, scaled_b),
                                      Dense<double>::zeros(exec, 144), options);
      EXPECT_FALSE(result.converged()) << result;
    }
  }
}

EXECUTOR_TEST(RoundingFloor, NeverExcusesASystemThatOnlyRoundingMakesRegular) {
  for (const int side : {3, 5, 8, 10, 15, 20}) {
    const Matrix tenth = shifted_by(matrix_of({.side = side, .insulated = true}), 0, 0.1);
    for (const Matrix& matrix : {tenth, side_by_side(tenth, matrix_of({.side = side}))}) {
      Numbers b(matrix.cols);
      b[0] = 1;
      b[tenth.cols - 1] = -0.99;
      for (const SolveOptions& options : {SolveOptions{.max_iterations = 1000}, {.solver = "direct"}}) {
        const Result result = kl::solve(csr<double>(exec, matrix), dense<double>(exec, b),
                                        Dense<double>::zeros(exec, matrix.cols), options);
        EXPECT_FALSE(result.converged()) << result;
      }
    }
  }
}

EXECUTOR_TEST(RoundingFloor, DoesNotLetAGuessFarAlongANullVectorPass) {
  // The first row's terms are 2^200, 2^100, 1 and their opposites but the last, which twice the precision loses.
  const auto A = csr<double>(
      exec, from_rows({{1, 1, 1, -1, -1}, {1, 0, 0, -1, 0}, {0, 1, 0, 0, -1}, {2, 0, 0, -2, 0}, {0, 2, 0, 0, -2}}));
  const auto x = dense<double>(exec, {0x1p200, 0x1p100, 1, 0x1p200, 0x1p100});
  const Result result = kl::solve(A, dense<double>(exec, {1e-9, 0, 0, 0, 0}), x,
                                  {.solver = "gmres", .preconditioner = "none", .atol = 1e-6});
  EXPECT_TRUE(!result.converged() || std::abs(numbers_in(x)[2]) <= 1e-5) << result;
}

EXECUTOR_TEST(FailingFast, NeumannWallsWithASumInBTakeOneAttempt) {
  for (const int side : {10, 120}) {
    const auto A = csr<double>(exec, matrix_of({.side = side, .insulated = true}));
    const auto b = dense<double>(exec, combine(1, fractions(A.rows(), 1), 1, Numbers(A.rows(), 0.1)));
    const Result result = kl::solve(A, b, Dense<double>::zeros(exec, A.cols()));
    EXPECT_TRUE(ended(result, Status::stagnated));
    EXPECT_EQ(result.attempts().size(), 1);
    EXPECT_THAT(result.diagnosis(), HasSubstr("give the constants as its null space"));
  }
}

EXECUTOR_TEST(FailingFast, AnEmptyRowTakesNoIterationUnlessBIsZeroThere) {
  Matrix matrix = diffusion(10);
  std::fill(matrix.values.begin() + matrix.row_offsets[42], matrix.values.begin() + matrix.row_offsets[43], 0);
  const System<double> consistent(exec, matrix);
  const Result result = kl::solve(consistent.A, Dense<double>::filled(exec, 100, 1), consistent.zeros());
  EXPECT_TRUE(ended(result, Status::stagnated));
  EXPECT_EQ(result.attempts().size(), 1);
  EXPECT_EQ(result.iterations(), 0);
  EXPECT_THAT(result.diagnosis(), HasSubstr("row 42, counting from 0, is empty"));
  EXPECT_TRUE(converged(kl::solve(consistent.A, consistent.b, consistent.zeros())));
}

}  // namespace
}  // namespace krylith::test

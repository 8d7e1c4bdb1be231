// With no tolerance named, the solver answers for the error of x. And where there is no x, it says so at once.

#include <gmock/gmock.h>

#include <cmath>

#include "krylith/krylith.hpp"
#include "support/grids.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

using testing::HasSubstr;

/// Of -u'' on a line with a wall at its first end, and ties of these strengths from there on.
Matrix chain(const std::vector<double>& ties) {
  Matrix matrix{.cols = std::ssize(ties) - 1};
  for (std::int64_t i = 0; i < matrix.cols; ++i) {
    if (i > 0) matrix.add(i - 1, -ties[i]);
    matrix.add(i, ties[i] + ties[i + 1]);
    if (i + 1 < matrix.cols) matrix.add(i + 1, -ties[i + 1]);
    matrix.end_row();
  }
  return matrix;
}

/// Its far half hangs on one weak tie, so that shifting it as a whole hardly shows in the residual.
struct LooseHalf {
  explicit LooseHalf(const Executor& exec) : A(csr<double>(exec, matrix())), b(dense<double>(exec, product())) {}

  static Matrix matrix() {
    std::vector<double> ties(41, 1);
    ties[20] = 0x1p-36;
    ties[40] = 0;
    return chain(ties);
  }
  static Numbers answer() {
    Numbers x = small_integers(40, 3);
    for (int i = 0; i < 40; ++i) x[i] = x[i].real() + (i < 20 ? 0 : 5);
    return x;
  }
  static Numbers product() { return reference_product<double>(matrix(), answer()); }

  Csr<double> A;
  Dense<double> b;
};

/// Mixed Darcy flow along a line, with the flux first and then the pressure. The permeability is in square metres.
Matrix darcy(int cells, double permeability) {
  Matrix matrix{.cols = 2 * cells};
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

SOLVER_TEST(ErrorControl, FindsWhatTheResidualHides) {
  const LooseHalf system(exec);
  options.restart = 40;
  options.rtol = 1e-8;
  const auto x = Dense<double>::zeros(exec, 40);
  EXPECT_TRUE(converged(kl::solve(system.A, system.b, x, options)));
  ASSERT_GT(relative_error(numbers_in(x), LooseHalf::answer()), 0.1) << "a named tolerance bounds only the residual";

  // From that guess too, which passes the test on the residual.
  options.rtol.reset();
  for (const Dense<double>& guess : {Dense<double>::zeros(exec, 40), x}) {
    const Result result = kl::solve(system.A, system.b, guess, options);
    // BiCGSTAB may get nowhere with so small an eigenvalue, but must then say so.
    if (options.solver == "bicgstab" && !result.converged()) {
      EXPECT_THAT(result.diagnosis(), HasSubstr("the residual is small, but"));
      continue;
    }
    EXPECT_TRUE(converged(result));
    EXPECT_LE(relative_error(numbers_in(guess), LooseHalf::answer()), 1e-4) << result;
    EXPECT_LE(result.error_estimate(), 1e-4);
    EXPECT_EQ(result.accuracy_warning(), "");
  }
}

EXECUTOR_TEST(ErrorControl, ClimbsIfTheMethodCannotLowerTheError) {
  const LooseHalf system(exec);
  const auto x = Dense<double>::zeros(exec, 40);
  const Result result = kl::solve(system.A, system.b, x, {.solver = "gmres", .restart = 10});
  EXPECT_TRUE(converged(result));
  EXPECT_LE(relative_error(numbers_in(x), LooseHalf::answer()), 1e-4) << result;
}

EXECUTOR_TEST(ErrorControl, TreatsEachColumnByItself) {
  const LooseHalf system(exec);
  Numbers both = LooseHalf::product();
  both.resize(80);
  const auto x = Dense<double>::zeros(exec, 40, 2);
  const Result result = kl::solve(system.A, dense<double>(exec, both, 2), x);
  EXPECT_TRUE(converged(result));
  EXPECT_LE(relative_error(numbers_in(x.column(0)), LooseHalf::answer()), 1e-4);
  EXPECT_EQ(result.column(1).iterations(), 0);
  EXPECT_EQ(result.column(1).error_estimate(), 0);
}

EXECUTOR_TEST(ErrorControl, CostsNoIterationsOnTheGallery) {
  for (const std::string name : {"diffusion7", "convection7", "block3", "elasticity"}) {
    for (const std::string preconditioner : {"jacobi", "amg"}) {
      SCOPED_TRACE(name + " " + preconditioner);
      const System<double> system(exec, from_gallery(name, 9));
      const auto x = system.zeros();
      const Result result = kl::solve(system.A, system.b, x, {.preconditioner = preconditioner});
      EXPECT_TRUE(same_course(
          result, kl::solve(system.A, system.b, system.zeros(), {.preconditioner = preconditioner, .rtol = 1e-8})));
      const double error = relative_error(numbers_in(x), widen(narrow<double>(system.answer)));
      EXPECT_NEAR(std::log10(result.error_estimate()), std::log10(error) + 0.5, 1.5);
      EXPECT_THAT(result.warnings(), testing::IsEmpty());
    }
  }
}

EXECUTOR_TEST(ErrorControl, KeepsTheToleranceUnnamedInTheResult) {
  const LooseHalf system(exec);
  const Result first = kl::solve(system.A, system.b, Dense<double>::zeros(exec, 40));
  EXPECT_TRUE(same_course(kl::solve(system.A, system.b, Dense<double>::zeros(exec, 40), first.options()), first));
}

EXECUTOR_TEST(ErrorControl, WarnsOfASystemThatIsSingularToWorkingPrecision) {
  std::vector<Numbers> hilbert(14, Numbers(14));
  for (int i = 0; i < 14; ++i) {
    for (int j = 0; j < 14; ++j) hilbert[i][j] = 1.0 / (i + j + 1);
  }
  const System<double> system(exec, from_rows(hilbert));
  const Result result = kl::solve(system.A, system.b, system.zeros(), {.solver = "gmres", .preconditioner = "jacobi"});
  EXPECT_TRUE(converged(result));
  EXPECT_GT(result.error_estimate(), 1e-2);
  EXPECT_THAT(result.accuracy_warning(), HasSubstr("relative error may be"));
  EXPECT_THAT(result.warnings(), testing::Contains(result.accuracy_warning()));
}

EXECUTOR_TEST(ErrorControl, MeasuresASingularSystemByItsNearestSolution) {
  const Medium rough{.side = 20,
                     .coefficient = [](int x, int y, int /*z*/) { return (x / 3 + y / 4) % 2 == 0 ? 1 : 1e4; },
                     .insulated = true};
  for (const Matrix& matrix : {matrix_of({.side = 20, .insulated = true}), matrix_of(rough)}) {
    const System<double> system(exec, matrix);
    for (const SolveOptions& options : {SolveOptions{}, {.preconditioner = "amg"}, {.solver = "direct"}}) {
      const auto x = system.zeros();
      const Result result = kl::solve(system.A, system.b, x, options);
      EXPECT_TRUE(converged(result));
      EXPECT_LE(result.error_estimate(), 1e-5) << result;
      Numbers error = combine(1, numbers_in(x), -1, widen(narrow<double>(system.answer)));
      EXPECT_TRUE(match(combine(1, error, 1, Numbers(400, 1.0 - error[0])), Numbers(400, 1), 1e-4)) << result;
    }
  }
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
  Numbers b(2 * cells);
  for (int i = 0; i < cells; ++i) b[cells + i] = 1 + std::cos(i) / 2;
  const auto A = csr<double>(exec, darcy(cells, 1e-12));
  for (const SolveOptions& options : {SolveOptions{}, {.rtol = 1e-8}}) {
    const auto x = Dense<double>::zeros(exec, A.cols());
    const Result result = kl::solve(A, dense<double>(exec, b), x, options);
    EXPECT_TRUE(ended(result, options.rtol ? Status::stagnated : Status::converged));
    EXPECT_LE(result.attempts().back().iterations, 100) << result;
    EXPECT_NE(result.attempts().back().solver, "direct");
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

EXECUTOR_TEST(RoundingFloor, DoesNotLetAGuessFarAlongANullVectorPass) {
  // The first row's terms are 2^200, 2^100, 1 and their opposites but the last, which twice the precision loses.
  const auto A = csr<double>(
      exec, from_rows({{1, 1, 1, -1, -1}, {1, 0, 0, -1, 0}, {0, 1, 0, 0, -1}, {2, 0, 0, -2, 0}, {0, 2, 0, 0, -2}}));
  const auto x = dense<double>(exec, {0x1p200, 0x1p100, 1, 0x1p200, 0x1p100});
  const Result result = kl::solve(A, dense<double>(exec, {1e-9, 0, 0, 0, 0}), x,
                                  {.solver = "gmres", .preconditioner = "none", .atol = 1e-6});
  EXPECT_TRUE(!result.converged() || std::abs(numbers_in(x)[2]) <= 1e-5) << result;
}

SCALAR_TEST(Direct, AppliesItsFactorsWhateverTheGuess) {
  const System<T> system(exec, convection(6));
  const auto x = dense<T>(exec, scaled(1 + 1e-3, system.answer));
  const Result result = Direct<T>(system.A, {.rtol = 1e-2}).solve(system.b, x);
  EXPECT_TRUE(converged(result));
  EXPECT_EQ(result.iterations(), 1);
  EXPECT_TRUE(holds(x, system.answer, 100 * epsilon<T>));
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

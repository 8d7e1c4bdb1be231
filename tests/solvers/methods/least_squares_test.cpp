#include <gmock/gmock.h>

#include <cmath>

#include "krylith/krylith.hpp"
#include "preconditioners/checks.hpp"
#include "support/errors.hpp"
#include "support/layouts.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

/// Takes (1, 2) to the line through (0, 1), (1, 3) and (2, 5).
Matrix line_fit() { return from_rows({{1, 0}, {1, 1}, {1, 2}}); }

/// Two well-conditioned matrices, one on top of the other.
Matrix tall(std::int64_t side) {
  Matrix matrix = convection(side);
  const Matrix below = diffusion(side);
  for (std::int64_t i = 0; i < below.rows(); ++i) {
    for (std::int64_t k = below.row_offsets[i]; k < below.row_offsets[i + 1]; ++k)
      matrix.add((below.columns[k] + 3) % below.cols, below.values[k]);
    matrix.end_row();
  }
  return matrix;
}

double length(const Numbers& x) {
  double sum = 0;
  for (const Number entry : x) sum = std::hypot(sum, std::abs(entry));
  return sum;
}

/// |A^H r| / (|A| |r|), in complex double.
template <class T>
double normal_residual(const Matrix& matrix, const Numbers& b, const Dense<T>& x) {
  const Matrix A = canonical(narrowed<T>(matrix));
  const Numbers r = combine(1, widen(narrow<T>(b)), -1, reference_product<Number>(A, numbers_in(x)));
  return length(reference_product<Number>(transposed(A, true), r)) / length(A.values) / length(r);
}

SCALAR_TEST(LeastSquares, FitsALine) {
  const auto x = Dense<T>::zeros(exec, 2);
  const Result result = kl::solve(csr<T>(exec, line_fit()), dense<T>(exec, {2, 1, 6}), x);  // off by (1, -2, 1)
  EXPECT_TRUE(converged(result));
  EXPECT_EQ(result.solver() + " " + result.preconditioner(), "lsmr jacobi");
  EXPECT_TRUE(holds(x, {1, 2}, 100 * epsilon<T>));
  EXPECT_NEAR(result.relative_residual(), std::sqrt(6. / 41), 1e-6);
}

SCALAR_TEST(LeastSquares, ConvergesByTheTrueGradient) {
  const Matrix matrix = scrambled(tall(19));
  const Numbers b = fractions(matrix.rows(), 1);
  const auto A = csr<T>(exec, matrix);
  const Operator<T> uneven = csr<T>(exec, diffusion(19));
  std::vector<Solver<T>> solvers;
  solvers.push_back(Lsmr<T>(A, {.rtol = rtol<T>}));
  solvers.push_back(Lsmr<T>(A, {.preconditioner = "jacobi", .rtol = rtol<T>}));
  solvers.push_back(Lsmr<T>(A, fsai(uneven), {.rtol = rtol<T>}));
  for (Solver<T>& solver : solvers) {
    const auto x = Dense<T>::filled(exec, matrix.cols, 1);
    const Result result = solver.solve(dense<T>(exec, b), x);
    EXPECT_TRUE(converged(result));
    EXPECT_LT(result.iterations(), 150);
    const double actual = normal_residual(matrix, b, x);
    EXPECT_LE(actual, rtol<T>);
    EXPECT_NEAR(result.normal_residual().value_or(1), actual, actual / 100 + epsilon<T>);
    EXPECT_GT(actual, rtol<T> / 10) << "the recurrence for the gradient lags behind";
  }
}

SCALAR_TEST(LeastSquares, DoesNotTakeAGradientLostInRoundingForZero) {
  const double off = epsilon<T> / 8;  // r = (1 - off, -1 - off) rounds to b
  const Result result = kl::solve(csr<T>(exec, from_rows({{1}, {1}})), dense<T>(exec, {1, -1}), dense<T>(exec, {off}),
                                  {.rtol = off / 2, .max_iterations = 0});
  EXPECT_TRUE(ended(result, Status::stagnated));
  EXPECT_GE(result.normal_residual(), off);
}

SCALAR_TEST(LeastSquares, BlamesRoundingForAToleranceThatNoCheckCanMeet) {
  const auto x = Dense<T>::zeros(exec, 1);
  const Result result =
      kl::solve(csr<T>(exec, from_rows({{1}, {1}})), dense<T>(exec, {1, 3}), x, {.rtol = epsilon<T> / 8});
  EXPECT_TRUE(ended(result, Status::stagnated));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "rounding limits", result.diagnosis());
  EXPECT_NEAR(numbers_in(x)[0].real(), 2, 4 * epsilon<T>);
}

EXECUTOR_TEST(LeastSquares, WeighsTheGradientAgainstTheExactResidual) {
  // The guess is a null vector, so r = b. Plain double finds a residual of some 1e9, beside which any gradient is
  // small.
  const auto A = csr<double>(exec, from_rows({{1, -1, 0}, {-1, 3, -2}, {0, -2, 2}}));
  const auto x = Dense<double>::filled(exec, 3, std::ldexp(1 + epsilon<double>, 82));
  const Result result = kl::solve(A, dense<double>(exec, {1, 0, 0}), x, {.solver = "lsmr", .max_iterations = 0});
  EXPECT_TRUE(ended(result, Status::iteration_limit));
  EXPECT_NEAR(result.normal_residual().value_or(0), std::sqrt(2. / 24), 1e-12);
}

SCALAR_TEST(LeastSquares, SolvesAConsistentSystemByItsResidual) {
  for (const Matrix& matrix : {tall(9), convection(9)}) {
    const System<T> system(exec, matrix);
    const auto x = system.zeros();
    const Result result = kl::solve(system.A, system.b, x, {.solver = "lsmr", .rtol = rtol<T>, .history = true});
    EXPECT_TRUE(converged(result));
    EXPECT_TRUE(honest(result, system.A, system.b, x));
    EXPECT_TRUE(holds(x, system.answer, accuracy<T>));

    const Result shorter = kl::solve(system.A, system.b, system.zeros(), {.solver = "lsmr", .max_iterations = 7});
    EXPECT_TRUE(match({result.history()[7]}, {shorter.relative_residual()}, 1000 * epsilon<T>));
  }
}

SCALAR_TEST(LeastSquares, GivesTheShortestXOfAWideSystem) {
  const auto x = Dense<T>::zeros(exec, 3);
  EXPECT_TRUE(converged(kl::solve(csr<T>(exec, from_rows({{1, 2, 0}, {0, 0, 4}})), dense<T>(exec, {5, 8}), x)));
  EXPECT_TRUE(holds(x, {1, 2, 2}, 100 * epsilon<T>));
}

EXECUTOR_TEST(LeastSquares, TakesEmptyRowsAndColumns) {
  const auto solution = [&](const Matrix& matrix, const Numbers& b) {
    const auto x = Dense<double>::zeros(exec, matrix.cols);
    EXPECT_TRUE(converged(kl::solve(csr<double>(exec, matrix), dense<double>(exec, b), x, {.solver = "lsmr"})));
    return numbers_in(x);
  };
  EXPECT_TRUE(match(solution(diagonal({3, 0}), {3, 4}), {1, 0}, 1e-15));
  EXPECT_TRUE(match(solution(from_rows({{2, 0}, {0, 0}, {0, 0}}), {4, 1, 1}), {2, 0}, 1e-15));
  EXPECT_TRUE(match(solution(from_rows({{0}, {0}}), {1, 1}), {0}));
  EXPECT_TRUE(match(solution(Matrix{.cols = 2}, {}), {0, 0}));
  EXPECT_TRUE(match(solution(Matrix{.row_offsets = {0, 0}}, {1}), {}));
}

SCALAR_TEST(LeastSquares, IsNotMisledByScale) {
  const double huge = is_single<T> ? 0x1p50 : 0x1p400;
  for (const double factor : {huge, 1 / huge}) {
    Matrix matrix = line_fit();
    matrix.values = scaled(factor, matrix.values);
    const auto x = Dense<T>::zeros(exec, 2);
    EXPECT_TRUE(converged(kl::solve(csr<T>(exec, matrix), dense<T>(exec, scaled(1 / factor, {2, 1, 6})), x)));
    EXPECT_TRUE(holds(x, scaled(1 / factor / factor, {1, 2}), 100 * epsilon<T>));
  }
}

SCALAR_TEST(LeastSquares, GivesNoFalseSuccessAtTheEndsOfTheRange) {
  using Range = std::numeric_limits<Real<T>>;
  for (const double entry : {0.75 * Range::max(), double{Range::denorm_min()}}) {
    const auto A = csr<T>(exec, diagonal({entry, entry}));
    for (const Numbers& b : {Numbers{1, 1}, Numbers{entry / 2, entry / 2}, Numbers{entry, 0}}) {
      const Result result = Lsmr<T>(A).solve(dense<T>(exec, b), Dense<T>::zeros(exec, 2));
      EXPECT_TRUE(!result.converged() || result.relative_residual() <= default_rtol<T>) << entry << ": " << result;
    }
  }
}

EXECUTOR_TEST(LeastSquares, FollowsNewValuesInAnyFormatWithSeveralColumns) {
  for (const auto& variant : every_format<double>(exec, line_fit())) {
    Solver<double> solver(variant.matrix);
    Embedded<double> x(exec, {0, 0, 9, 9}, 2, {.row = 2, .col = 1});
    const auto b = dense<double>(exec, {2, 1, 6, 1, 1, 1}, 2);
    EXPECT_TRUE(converged(solver.solve(b, x.view()))) << variant.name;
    EXPECT_TRUE(holds(x.view(), {1, 2, 1, 0}, 1e-12)) << variant.name;
  }
  const auto A = csr<double>(exec, line_fit());
  Solver<double> solver(A);
  set_values(A, scaled(2, line_fit().values));
  const auto x = Dense<double>::zeros(exec, 2);
  EXPECT_TRUE(converged(solver.solve(dense<double>(exec, {2, 1, 6}), x)));
  EXPECT_TRUE(holds(x, {0.5, 1}, 1e-12));
}

EXECUTOR_TEST(LeastSquares, SaysWhenRoundingIsTheLimit) {
  const Matrix matrix = tall(5);
  const auto x = Dense<float>::zeros(exec, matrix.cols);
  const Numbers b = fractions(matrix.rows(), 1);
  const Result result = kl::solve(csr<float>(exec, matrix), dense<float>(exec, b), x, {.rtol = 1e-14});
  EXPECT_TRUE(ended(result, Status::stagnated));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "rounding", result.diagnosis());
  EXPECT_LT(normal_residual(matrix, b, x), 1e-6);
}

SCALAR_TEST(LeastSquares, AreFoundByTheDirectSolverInEitherShape) {
  const auto fit = Dense<T>::zeros(exec, 2);
  EXPECT_TRUE(converged(Direct<T>(csr<T>(exec, line_fit())).solve(dense<T>(exec, {2, 1, 6}), fit)));
  EXPECT_TRUE(holds(fit, {1, 2}, accuracy<T>));

  const auto shortest = Dense<T>::zeros(exec, 3);
  const auto wide = csr<T>(exec, from_rows({{1, 2, 0}, {2, 4, 0}}));
  EXPECT_TRUE(converged(Direct<T>(wide).solve(dense<T>(exec, {5, 10}), shortest)));
  EXPECT_TRUE(holds(shortest, {1, 2, 0}, 4 * std::cbrt(epsilon<T>)));
}

/// The Laplacian of a line with its ends, whose normal equations take LSMR some n^2 iterations.
Matrix second_differences(std::int64_t cols) {
  Matrix tall{.cols = cols};
  for (std::int64_t i = -1; i <= tall.cols; ++i) {
    for (std::int64_t j = std::max<std::int64_t>(i - 1, 0); j <= std::min(i + 1, tall.cols - 1); ++j)
      tall.add(j, i == j ? 2 : -1);
    tall.end_row();
  }
  return tall;
}

EXECUTOR_TEST(LeastSquares, AreRefinedBelowTheDampingOfTheDirectSolver) {
  for (const std::int64_t cols : {10, 1000}) {
    const Matrix tall = second_differences(cols);
    const auto b = dense<float>(exec, reference_product<float>(tall, Numbers(cols, 1)));
    const auto x = Dense<float>::zeros(exec, cols);
    EXPECT_TRUE(converged(Direct<float>(csr<float>(exec, tall)).solve(b, x)));
    EXPECT_TRUE(holds(x, Numbers(cols, 1), 1e-2));
  }
}

EXECUTOR_TEST(LeastSquares, FallBackToTheDirectSolverIfAllowed) {
  const Matrix tall = second_differences(1000);
  const auto A = csr<double>(exec, tall);
  const Numbers answer(tall.cols, 1);
  const auto b = dense<double>(exec, reference_product<double>(tall, answer));
  const auto x = Dense<double>::zeros(exec, tall.cols);
  const Result result = kl::solve(A, b, x, {.rtol = 1e-13});
  EXPECT_TRUE(converged(result));
  EXPECT_EQ(result.solver(), "direct");
  EXPECT_TRUE(holds(x, answer, 1e-7));
  fill(x, 0);
  EXPECT_EQ(kl::solve(A, b, x, {.max_iterations = 50, .allow_direct = false}).attempts().size(), 1);
}

EXECUTOR_TEST(LeastSquares, LetNoHeavyRowHideTheRest) {
  for (const double weight : {10.0, 1e5, 1e9, 1e12}) {
    SCOPED_TRACE(weight);
    const auto A = csr<double>(exec, from_rows({{weight, weight}, {1, 0}, {0, 1}}));
    // The heavy row holds x's sum at 0, and then at 0.6, where rounding it swamps the gradient.
    for (const double sum : {0.0, 0.6}) {
      const auto b = dense<double>(exec, {weight * sum, 1, -1});
      const double half = sum * weight * weight / (2 * weight * weight + 1);
      const auto x = Dense<double>::zeros(exec, 2);
      const Result result = kl::solve(A, b, x);
      EXPECT_TRUE(converged(result));
      EXPECT_TRUE(holds(x, {half + 1, half - 1}, 1e-5)) << result;
      EXPECT_THAT(result.warnings(), testing::IsEmpty());

      fill(x, 0);
      const Result named = kl::solve(A, b, x, {.rtol = 1e-8});
      EXPECT_TRUE(!named.converged() || holds(x, {half + 1, half - 1}, 1e-5)) << named;
    }
  }
}

EXECUTOR_TEST(LeastSquares, RefusesWhatItCannotUse) {
  const auto A = csr<double>(exec, line_fit());
  EXPECT_ERROR(Solver<double>(A, {.solver = "gmres"}), InvalidArgument, "use lsmr");
  EXPECT_ERROR(Solver<double>(A, {.preconditioner = "ilut"}), InvalidArgument, "not ilut");
  EXPECT_ERROR(Solver<double>(A, {.null_space = NullSpace::constant()}), InvalidArgument, "null_space");
  EXPECT_ERROR(Solver<double>(A, csr<double>(exec, small_symmetric())), InvalidArgument, "must be 2 x 2");
  EXPECT_ERROR((Solver<double>(as_callable<double>(A))), InvalidArgument, "the hook `adjoint`");
  const auto b = Dense<double>::zeros(exec, A.rows());
  EXPECT_ERROR(kl::solve(A, b, Dense<double>::zeros(exec, 3)), InvalidArgument, "x has 3 rows");
}

}  // namespace
}  // namespace krylith::test

#include "preconditioners/checks.hpp"
#include "support/errors.hpp"
#include "support/grids.hpp"

namespace krylith::test {
namespace {

// A callable has no diagonal, so these entries are the eigenvalues that the polynomial sees.
SCALAR_TEST(Chebyshev, IsTheChebyshevPolynomial) {
  const Numbers eigenvalues{1, 1.5, 2, 2.75, 3, 5};
  const auto A = as_callable<T>(csr<T>(exec, diagonal(eigenvalues)));
  const auto t3 = [](Number t) { return 4. * t * t * t - 3. * t; };
  Numbers expected;
  for (const Number lambda : eigenvalues) expected.push_back((1. - t3(2. - lambda) / t3(2)) / lambda);
  const auto M = chebyshev(A, {.steps = 3, .smallest_eigenvalue = 1, .largest_eigenvalue = 3});
  EXPECT_TRUE(match(applied(M, Numbers(6, 1)), expected, 20 * epsilon<T>));
}

SCALAR_TEST(Chebyshev, FindsItsOwnBounds) {
  // Lanczos ends after three steps with 1 and 10, and the upper gets a tenth more.
  const auto A = as_callable<T>(csr<T>(exec, diagonal({1, 4, 10, 4})));
  const Numbers r{1, 2, 3, 4};
  EXPECT_TRUE(match(applied(chebyshev(A), r),
                    applied(chebyshev(A, {.smallest_eigenvalue = 1, .largest_eigenvalue = 11}), r), 1e-4));
  expect_hermitian_and_definite(chebyshev(csr<T>(exec, diffusion(9))), 100 * epsilon<T>);
}

EXECUTOR_TEST(Chebyshev, TakesAThirdOfJacobisIterations) {
  for (const double sign : {1, -1}) {
    Matrix matrix = from_gallery("diffusion5", 30);
    matrix.values = scaled(sign, matrix.values);
    const System<double> system(exec, matrix);
    EXPECT_LE(3 * iterations_with(chebyshev(system.A), system, "cg"), iterations_with(jacobi(system.A), system, "cg"));
  }
}

EXECUTOR_TEST(Chebyshev, FollowsNewValues) {
  const Matrix matrix = from_gallery("diffusion5", 10);
  const auto A = csr<double>(exec, matrix);
  Operator<double> M = chebyshev(A);
  const Numbers r = fractions(100, 1);
  const Numbers before = applied(M, r);
  set_values(A, scaled(4, matrix.values));
  M.refresh();
  EXPECT_TRUE(match(applied(M, r), scaled(0.25, before), 1e-12));
}

EXECUTOR_TEST(Chebyshev, SaysWhatDoesNotSuitIt) {
  const auto warning = [&](const Matrix& matrix) {
    const System<double> system(exec, matrix);
    return solve(system.A, system.b, system.zeros(), {.preconditioner = "chebyshev"}).warnings().at(0);
  };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "Hermitian", warning(small_nonsymmetric()));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "row 0", warning(from_rows({{0, 3}, {2, 1}})));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "negative eigenvalue", warning(from_rows({{1, 3}, {3, 1}})));

  const auto A = csr<double>(exec, small_symmetric());
  EXPECT_ERROR(chebyshev(A, {.steps = 0}), InvalidArgument, "steps is 0");
  EXPECT_ERROR(chebyshev(A, {.smallest_eigenvalue = -1}), InvalidArgument, "must be positive");
  EXPECT_ERROR(chebyshev(A, {.smallest_eigenvalue = 3, .largest_eigenvalue = 2}), InvalidArgument,
               "at most the largest, 2");
  EXPECT_ERROR(chebyshev(A, {.smallest_eigenvalue = 50}), InvalidArgument, "at most the largest");
  EXPECT_EQ(chebyshev(csr<double>(exec, {})).rows(), 0);
}

}  // namespace
}  // namespace krylith::test

#include <cmath>

#include "krylith/krylith.hpp"
#include "preconditioners/checks.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/layouts.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

/// The Laplacian of separate rods with insulated ends, plus `shift` times the identity.
Matrix rods(int count, int length, double shift = 0) {
  Matrix matrix{.cols = std::int64_t{count} * length};
  for (int i = 0; i < matrix.cols; ++i) {
    const bool left = i % length > 0;
    const bool right = i % length < length - 1;
    if (left) matrix.add(i - 1, -1);
    matrix.add(i, (left && right ? 2 : 1) + shift);
    if (right) matrix.add(i + 1, -1);
    matrix.end_row();
  }
  return matrix;
}

// One rod of five cells takes this x to this b, and both sum to zero.
const Numbers rod_x{-2, 1, 3, 0, -2};
const Numbers rod_b{-3, 1, 5, -1, -2};

Numbers shifted(const Numbers& x, Number shift) { return combine(1, x, shift, Numbers(x.size(), 1)); }

Numbers stacked(Numbers first, const Numbers& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

SCALAR_SOLVER_TEST(NullSpace, SolvesASlightlyInconsistentNeumannProblem) {
  const auto A = csr<T>(exec, rods(1, 5));
  const Numbers inconsistent = shifted(rod_b, Number(0x1p-6, is_complex<T> ? 0x1p-6 : 0));
  const double removed = 5 * std::norm(inconsistent[0] - rod_b[0]);
  options.preconditioner = "jacobi";  // which leads out of A's range
  options.null_space = NullSpace::constant();
  Solver<T> solver(A, options);
  for (const int exponent : {0, -1, 1}) {
    const double factor = std::ldexp(1, exponent * (is_single<T> ? 70 : 600));
    const auto b = dense<T>(exec, scaled(factor, inconsistent));
    const auto x = dense<T>(exec, Numbers(5, 1000 * factor));
    const Result result = solver.solve(b, x);
    EXPECT_TRUE(converged(result) && result.warnings().empty()) << result;
    EXPECT_TRUE(holds(x, scaled(factor, rod_x), accuracy<T>));
    EXPECT_TRUE(holds(b, scaled(factor, inconsistent)));
    EXPECT_NEAR(result.removed_fraction(), std::sqrt(removed / (40 + removed)), 8 * epsilon<T>);
  }
}

SOLVER_TEST(NullSpace, ReportsTheResidualOfTheProjectedX) {
  // The shift makes the residual depend on x's mean.
  const auto A = csr<double>(exec, rods(1, 5, 1e-6));
  options.preconditioner = "jacobi";
  options.null_space = NullSpace::constant();
  for (const int limit : {0, 2, 100}) {
    options.max_iterations = limit;
    const auto x = dense<double>(exec, {5, 6, 7, 8, 9});
    const Result result = kl::solve(A, dense<double>(exec, shifted(rod_b, 1)), x, options);
    EXPECT_TRUE(honest(result, A, dense<double>(exec, rod_b), x));
    EXPECT_NEAR(kl::dot(x, Dense<double>::filled(exec, 5, 1.0)), 0, 1e-14) << limit;
    ASSERT_EQ(result.warnings().size(), 1);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "only nearly to zero", result.warnings()[0]);
  }
}

SOLVER_TEST(NullSpace, TakesAnyBasisOfTwoComponentsAndSeveralColumns) {
  const auto per_rod = [](double first, double second) { return stacked(Numbers(5, first), Numbers(5, second)); };
  Embedded<double> basis(exec, stacked(per_rod(3, 3), per_rod(1e-200, 0)), 2, {.row = 2, .col = 1});
  options.null_space = basis.view();
  Solver<double> solver(csr<double>(exec, rods(2, 5)), options);
  kl::fill(basis.view(), 0);

  // Partly in the null space, wholly in it, and zero.
  const Numbers b = stacked(stacked(shifted(rod_b, 4), rod_b), stacked(per_rod(0.1, -0.7), Numbers(10)));
  const auto x = dense<double>(exec, fractions(30, 1), 3);
  const Result result = solver.solve(dense<double>(exec, b, 3), x);
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(holds(x.column(0), stacked(rod_x, rod_x), accuracy<double>));
  EXPECT_TRUE(holds(x.column(1), Numbers(10)) && holds(x.column(2), Numbers(10)));
  EXPECT_NEAR(result.column(0).removed_fraction(), std::sqrt(0.5), 1e-14);
  EXPECT_EQ(result.column(2).removed_fraction(), 0);
  EXPECT_NEAR(result.removed_fraction(), 1, 1e-14);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "null space, 0.707 of", testing::PrintToString(result.column(0)));

  kl::fill(x, 7);
  EXPECT_EQ(solver.solve(dense<double>(exec, stacked(rod_b, rod_b)), x.column(0)).cols(), 1);
  EXPECT_TRUE(holds(x.column(0), stacked(rod_x, rod_x), accuracy<double>));
  EXPECT_TRUE(holds(x.column(1), Numbers(10, 7)) && holds(x.column(2), Numbers(10, 7)));
}

SOLVER_TEST(NullSpace, BlamesRoundingForAToleranceOutOfReach, "cg") {
  options.rtol = 0;
  options.null_space = NullSpace::constant();
  const auto b = dense<double>(exec, fractions(200, 1));
  const Result result = kl::solve(csr<double>(exec, rods(1, 200)), b, Dense<double>::zeros(exec, 200), options);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "rounding limits", result.diagnosis());
}

EXECUTOR_TEST(NullSpace, OfAAloneIsNoSuccess) {
  // Its rows sum to zero, but its columns don't.
  const auto A = csr<double>(exec, from_rows({{1, -1}, {-3, 3}}));
  const Result result =
      kl::solve(A, dense<double>(exec, {1, -3}), Dense<double>::zeros(exec, 2), {.null_space = NullSpace::constant()});
  EXPECT_FALSE(result.converged());
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "A's transpose", result.diagnosis());
}

EXECUTOR_TEST(NullSpace, IsCheckedAgainstTheCurrentValuesOfAPackedMatrix) {
  const auto A = csr<double>(exec, rods(1, 500));
  const auto b = dense<double>(exec, fractions(500, 1));
  Solver<double> solver(pack(A), {.null_space = NullSpace::constant()});
  set_values(A, rods(1, 500, 1).values);
  EXPECT_ERROR(solver.solve(b, Dense<double>::zeros(exec, 500)), InvalidArgument, "A doesn't take null_space to zero");
}

EXECUTOR_TEST(NullSpace, RefusesAWrongBasis) {
  auto A = csr<double>(exec, rods(1, 2));
  const auto b = dense<double>(exec, {1, 2});
  const auto x = dense<double>(exec, {3, 4});
  const auto refuses = [&](const NullSpace& space, const char* text) {
    return throws<InvalidArgument>([&] { kl::solve(A, b, x, {.null_space = space}); }, text);
  };
  EXPECT_TRUE(refuses(dense<float>(exec, {1, 1}), "holds float but A holds double"));
  EXPECT_TRUE(refuses(dense<double>(other_than(exec), {1, 1}), "null_space is on"));
  EXPECT_TRUE(refuses(dense<double>(exec, {1, 1, 1}), "needs 2 rows"));
  EXPECT_TRUE(refuses(dense<double>(exec, {0, 0}), "is zero"));
  EXPECT_TRUE(refuses(dense<double>(exec, {1, not_a_number}), "NaN"));
  EXPECT_TRUE(refuses(dense<double>(exec, {1, 1, 3, 3}, 2), "column 1 of null_space, counting from 0, depends"));
  EXPECT_TRUE(refuses(dense<double>(exec, {1, 1, 1, 0}, 2), "A doesn't take null_space to zero"));
  EXPECT_TRUE(holds(x, {3, 4}));
  EXPECT_TRUE(NullSpace().empty() && NullSpace(Dense<double>::zeros(exec, 2, 0)).empty());

  Solver<double> solver(A, {.null_space = NullSpace::constant()});
  EXPECT_ERROR(solver.solve(dense<double>(exec, {1, infinity}), x), InvalidArgument, "b has an infinity");
  EXPECT_TRUE(converged(solver.solve(b, x)));
  kl::fill(Dense<double>::view(exec, A.values().data(), 1), 2);
  EXPECT_ERROR(solver.solve(b, x), InvalidArgument, "A doesn't take null_space to zero");
}

}  // namespace
}  // namespace krylith::test

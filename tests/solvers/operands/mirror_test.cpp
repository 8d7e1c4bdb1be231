// One stored triangle, as PARDISO's and MUMPS's users keep a symmetric matrix.

#include <gmock/gmock.h>

#include "krylith/krylith.hpp"
#include "preconditioners/checks.hpp"
#include "support/errors.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

/// With `keeps_zeros`, the other triangle stays as stored zeros.
Matrix triangle_of(const Matrix& whole, bool upper, bool keeps_zeros = false) {
  Matrix triangle{.cols = whole.cols};
  for (std::int64_t i = 0; i < whole.rows(); ++i) {
    for (auto k = whole.row_offsets[i]; k < whole.row_offsets[i + 1]; ++k) {
      const bool belongs = upper ? whole.columns[k] >= i : whole.columns[k] <= i;
      if (belongs || keeps_zeros) triangle.add(whole.columns[k], belongs ? whole.values[k] : 0);
    }
    triangle.end_row();
  }
  return triangle;
}

SCALAR_TEST(Mirror, GivesTheWholeMatrixFromEitherTriangle) {
  const Matrix whole = narrowed<T>(canonical(diffusion(5)));
  for (const bool upper : {true, false}) {
    for (const bool keeps_zeros : {false, true}) {
      const auto triangle = csr<T, std::int64_t>(exec, triangle_of(whole, upper, keeps_zeros));
      EXPECT_TRUE(match(arrays_of(mirrored(triangle, Mirror::hermitian)).values, whole.values));
      EXPECT_EQ(arrays_of(mirrored(triangle)).columns, whole.columns);
    }
  }
}

EXECUTOR_TEST(Mirror, ConjugatesOnlyIfAsked) {
  const auto upper = csr<Number>(exec, from_rows({{1, {2, 3}}, {0, 4}}));
  EXPECT_TRUE(same_arrays(arrays_of(mirrored(upper)), from_rows({{1, {2, 3}}, {{2, 3}, 4}})));
  EXPECT_TRUE(same_arrays(arrays_of(mirrored(upper, Mirror::hermitian)), from_rows({{1, {2, 3}}, {{2, -3}, 4}})));
  EXPECT_EQ(mirrored(csr<double>(exec, diagonal({1, 2}))).nnz(), 2);
  EXPECT_EQ(mirrored(csr<double>(exec, Matrix{})).nnz(), 0);
}

SCALAR_TEST(Mirror, LetsASolverFollowTheCallersTriangle) {
  const System<T> whole(exec, diffusion(8));
  const Matrix stored = scrambled(triangle_of(diffusion(8), true));
  const auto triangle = csr<T>(exec, stored);
  Solver<T> solver(triangle, {.mirror = Mirror::hermitian});
  const auto x = whole.zeros();
  const Result result = solver.solve(whole.b, x);
  EXPECT_TRUE(converged(result));
  EXPECT_EQ(result.solver(), "cg");
  EXPECT_THAT(result.warnings(), testing::IsEmpty());
  EXPECT_TRUE(holds(x, whole.answer, 200 * default_rtol<T>));

  set_values(triangle, scaled(2, stored.values));
  EXPECT_TRUE(converged(solver.solve(whole.b, x)));
  EXPECT_TRUE(holds(x, scaled(0.5, whole.answer), 200 * default_rtol<T>));
}

EXECUTOR_TEST(Mirror, ReachesChooseAndCompareInAnyFormat) {
  const System<double> whole(exec, diffusion(4));
  const auto triangle = to_coo(csr<double>(exec, triangle_of(diffusion(4), false)));
  SolveOptions options;
  set_option(options, "mirror", "symmetric");
  EXPECT_EQ(choose(triangle, options).solver, "cg");
  const Comparison comparison = compare(triangle, whole.b, {.solve = options});
  const auto x = whole.zeros();
  EXPECT_TRUE(converged(kl::solve(triangle, whole.b, x, comparison.entries.front().options)));
  EXPECT_TRUE(holds(x, widen(narrow<double>(whole.answer)), 1e-6));
}

EXECUTOR_TEST(Mirror, IsSuggestedForATriangleWithAPositiveDiagonal) {
  const auto warnings_for = [&](const Matrix& matrix) {
    const System<double> system(exec, matrix);
    const auto x = system.zeros();
    const Result result = kl::solve(system.A, system.b, x);
    EXPECT_TRUE(holds(x, system.answer, 1e-6));
    return result.warnings();
  };
  for (const bool upper : {true, false})
    EXPECT_THAT(warnings_for(triangle_of(diffusion(4), upper)), testing::ElementsAre(testing::HasSubstr("--mirror")));
  EXPECT_THAT(warnings_for(diagonal({1, 2})), testing::IsEmpty());
  EXPECT_THAT(warnings_for(from_rows({{1, 1}, {0, -2}})), testing::IsEmpty());
}

EXECUTOR_TEST(Mirror, RefusesWhatIsNoTriangle) {
  const auto whole = csr<double>(exec, small_symmetric());
  const SolveOptions options{.mirror = Mirror::symmetric};
  EXPECT_ERROR(Solver<double>(whole, options), InvalidArgument, "below the diagonal in 2 of its rows");
  EXPECT_ERROR(Solver<double>(as_callable<double>(whole), options), InvalidArgument, "entries of a matrix");
  EXPECT_ERROR(mirrored(csr<double>(exec, from_rows({{1, 2}}))), InvalidArgument, "square");
  EXPECT_ERROR(make_preconditioner(whole, options), InvalidArgument, "mirrored(A)");
}

}  // namespace
}  // namespace krylith::test

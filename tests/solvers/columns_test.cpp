// Several right-hand sides, and the caller's layouts.

#include <algorithm>
#include <cstdint>

#include "krylith/krylith.hpp"
#include "support/errors.hpp"
#include "support/layouts.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

/// Solves for all columns together, and checks each against a solve of its own.
template <class T>
Result check_against_lone_solves(const Csr<T>& A, const Dense<T>& b, const Dense<T>& guess, SolveOptions options) {
  options.history = true;
  const auto x = guess.clone();
  Result together = kl::solve(A, b, x, options);
  EXPECT_EQ(together.cols(), b.cols());
  for (std::int64_t j = 0; j < b.cols(); ++j) {
    const auto alone = guess.column(j).clone();
    EXPECT_TRUE(same_course(together.column(j), kl::solve(A, b.column(j), alone, options))) << "column " << j;
    EXPECT_TRUE(same_bits(numbers_in(x.column(j)), numbers_in(alone))) << "column " << j;
  }
  return together;
}

SCALAR_SOLVER_TEST(Columns, AreSolvedAsIfAlone) {
  // The columns are zero, nearly solved, plain, exactly solved, and huge, so they finish at different times.
  const System<T> system(exec, diffusion(5));
  const auto b = Dense<T>::zeros(exec, 25, 5);
  const auto guess = Dense<T>::filled(exec, 25, 5, T(1));
  for (const int j : {1, 2, 3}) kl::copy(system.b, b.column(j));
  kl::copy(dense<T>(exec, combine(1, system.answer, 100 * rtol<T>, fractions(25, 1))), guess.column(1));
  kl::copy(dense<T>(exec, system.answer), guess.column(3));
  kl::copy(dense<T>(exec, scaled(0x1p60, fractions(25, 2))), b.column(4));

  options.preconditioner = "jacobi";
  options.restart = 6;
  const Result result = check_against_lone_solves(system.A, b, guess, options);
  EXPECT_TRUE(converged(result));
  EXPECT_LT(result.column(1).iterations(), result.column(2).iterations());
}

SOLVER_TEST(Columns, AreSummedUpByTheWorst) {
  const auto A = csr<double>(exec, diagonal({1, 2, 3, 4, 5}));
  const auto b = dense<double>(exec, {1, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0}, 3);
  options.max_iterations = 2;
  const Result result = check_against_lone_solves(A, b, Dense<double>::zeros(exec, 5, 3), options);
  EXPECT_TRUE(converged(result.column(0)));
  EXPECT_TRUE(converged(result.column(2)));
  EXPECT_TRUE(ended(result, Status::iteration_limit));
  EXPECT_EQ(result.iterations(), 2);
  EXPECT_EQ(result.relative_residual(), result.column(1).relative_residual());
  EXPECT_EQ(result.history(), result.column(1).history());
  EXPECT_ERROR(result.column(3), InvalidArgument, "column 3");
}

SOLVER_TEST(Columns, ThatFailDoNotSpoilTheOthers) {
  const auto A = csr<double>(exec, diagonal({0x1p-20, 2, 0}));
  const auto b = dense<double>(exec, {0x1p1020, 0, 0, 0, 0, 1, 1, 1, 0}, 3);
  const Result result = check_against_lone_solves(A, b, Dense<double>::zeros(exec, 3, 3), options);
  EXPECT_TRUE(ended(result, Status::non_finite));
  EXPECT_FALSE(result.column(1).converged());
  EXPECT_TRUE(converged(result.column(2)));
}

SOLVER_TEST(Columns, MayChangeInNumberBetweenSolves) {
  Solver<double> solver(csr<double>(exec, small_symmetric()), options);
  for (const int cols : {1, 4, 0, 2, 35}) {
    const Numbers answer = widen(narrow<double>(small_integers(3L * cols, 1)));
    const auto b = Dense<double>::zeros(exec, 3, cols);
    const auto x = Dense<double>::zeros(exec, 3, cols);
    if (cols > 0) kl::copy(dense<double>(exec, reference_product<double>(small_symmetric(), answer, cols), cols), b);
    const Result result = solver.solve(b, x);
    EXPECT_TRUE(converged(result));
    EXPECT_EQ(result.cols(), cols);
    EXPECT_TRUE(holds(x, answer, accuracy<double>));
  }
}

SCALAR_SOLVER_TEST(Columns, MayHaveAnyLayout) {
  const Numbers bs{6, 10, 8, 5, 5, 3};
  const Numbers guess{1, 0, 2, 0, 3, 1};
  const auto matrix = csr<T>(exec, small_symmetric());
  const auto layout = layouts(3, 2);
  for (const auto& A : {Operator<T>(matrix), as_callable<T>(matrix)}) {
    Solver<T> solver(A, options);
    const auto expected = dense<T>(exec, guess, 2);
    solver.solve(dense<T>(exec, bs, 2), expected);
    EXPECT_TRUE(holds(expected, {1, 2, 3, 1, 1, 1}, accuracy<T>));
    for (std::size_t k = 0; k < layout.size(); ++k) {
      SCOPED_TRACE(A.name() + " with x " + layout[k].name);
      Embedded<T> b(exec, bs, 2, layout[(k + 1) % layout.size()].strides);
      Embedded<T> x(exec, guess, 2, layout[k].strides);
      solver.solve(b.view(), x.view());
      EXPECT_TRUE(x.holds(numbers_in(expected)));
      EXPECT_TRUE(b.holds(bs));
    }
  }
}

}  // namespace
}  // namespace krylith::test

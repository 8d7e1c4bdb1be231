// Several right-hand sides, and the caller's layouts.

#include <algorithm>
#include <cstdint>

#include "krylith/krylith.hpp"
#include "support/errors.hpp"
#include "support/layouts.hpp"
#include "support/solver_test.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

template <class T>
Dense<T> repeated(const Dense<T>& column, std::int64_t times) {
  const auto copies = Dense<T>::zeros(column.executor(), column.rows(), times);
  for (std::int64_t j = 0; j < times; ++j) kl::copy(column, copies.column(j));
  return copies;
}

/// Solves for all columns together, and checks each to the bit against a solve among copies of itself.
template <class T>
Result check_independence(const Csr<T>& A, const Dense<T>& b, const Dense<T>& guess, SolveOptions options) {
  options.history = true;
  const auto x = guess.clone();
  Result together = kl::solve(A, b, x, options);
  EXPECT_EQ(together.cols(), b.cols());
  for (std::int64_t j = 0; j < b.cols(); ++j) {
    const auto copies = repeated(guess.column(j), b.cols());
    const Result of_copies = kl::solve(A, repeated(b.column(j), b.cols()), copies, options);
    EXPECT_TRUE(same_course(together.column(j), of_copies.column(0))) << "column " << j;
    EXPECT_TRUE(same_bits(numbers_in(x.column(j)), numbers_in(copies.column(0)))) << "column " << j;
  }
  return together;
}

/// Ten columns, so that a second pass over the matrix isn't full.
template <class T>
void compare_with_lone_solves(const Operator<T>& A, SolveOptions options) {
  constexpr int cols = 10;
  const auto b = dense<T>(A.executor(), fractions(A.rows() * cols, 1), cols);
  const auto x = Dense<T>::zeros(A.executor(), A.rows(), cols);
  options.max_iterations = 3;
  Solver<T> solver(A, options);
  solver.solve(b, x);
  for (int j = 0; j < cols; ++j) {
    const auto alone = Dense<T>::zeros(A.executor(), A.rows());
    solver.solve(b.column(j), alone);
    const double length = norm(alone);
    axpy(T(-1), x.column(j), alone);
    EXPECT_LE(norm(alone), 1000 * epsilon<T> * length) << "column " << j;
  }
}

SCALAR_SOLVER_TEST(Columns, ShareProductsWithALongRow) {
  const Matrix arrow = with_one_long_row(700, 11);
  for (const Kernel kernel : {Kernel::scalar, Kernel::vector, Kernel::merge})
    compare_with_lone_solves<T>(csr<T>(exec, arrow).with_kernel(kernel), options);
}

EXECUTOR_TEST(Columns, ShareProductsInEveryFormatAndSize) {
  const SolveOptions options{.solver = "bicgstab", .preconditioner = "jacobi", .one_kernel = false, .pack = false};
  for (const auto& variant : every_format<double>(exec, convection(18))) {
    SCOPED_TRACE(variant.name);
    compare_with_lone_solves<double>(variant.matrix, options);
  }
  // On a GPU, so many parts of the dots that several thread blocks add them up.
  const auto large = gallery<double>("diffusion5", exec.is_gpu() ? 550 : 100, exec);
  compare_with_lone_solves<double>(large.with_kernel(Kernel::vector, {.lanes = 32}), options);
}

SCALAR_SOLVER_TEST(Columns, DoNotDependOnEachOther) {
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
  const Result result = check_independence(system.A, b, guess, options);
  EXPECT_TRUE(converged(result));
  EXPECT_LT(result.column(1).iterations(), result.column(2).iterations());
}

SOLVER_TEST(Columns, AreSummedUpByTheWorst) {
  const auto A = csr<double>(exec, diagonal({1, 2, 3, 4, 5}));
  const auto b = dense<double>(exec, {1, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0}, 3);
  options.max_iterations = 2;
  const Result result = check_independence(A, b, Dense<double>::zeros(exec, 5, 3), options);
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
  const Result result = check_independence(A, b, Dense<double>::zeros(exec, 3, 3), options);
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

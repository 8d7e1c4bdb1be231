#include "structure/systems.hpp"

namespace krylith::test {
namespace {

template <class T>
void expect_each_column_solved(const Result& result, const Csr<T>& A, const Dense<T>& b, const Dense<T>& x) {
  ASSERT_EQ(result.cols(), b.cols());
  EXPECT_TRUE(converged(result));
  for (std::int64_t j = 0; j < b.cols(); ++j)
    EXPECT_TRUE(honest(result.column(j), A, b.column(j), x.column(j), default_rtol<T>)) << j;
}

SCALAR_TEST(ManyColumns, GoThroughAmgTogetherAsEachDoesAlone) {
  const auto A = csr<T>(exec, matrix_of({.side = 24}));
  Numbers numbers = fractions(11 * A.rows(), 1);
  for (std::int64_t i = 0; i < A.rows(); ++i) numbers[i] *= 1e20;
  const auto b = dense<T>(exec, numbers, 11);
  for (const AmgOptions& options :
       {AmgOptions{}, {.smoother = AmgSmoother::chebyshev, .precision = AmgPrecision::in_double}}) {
    const auto M = amg(A, options);
    const auto together = Dense<T>::zeros(exec, A.rows(), 11);
    const auto alone = Dense<T>::zeros(exec, A.rows());
    M.apply(b, together);
    for (int j = 0; j < 11; ++j) {
      M.apply(b.column(j), alone);
      EXPECT_TRUE(holds(together.column(j), numbers_in(alone), 1e-4)) << j;
    }
  }
}

SCALAR_TEST(ManyColumns, AreSolvedInGroups) {
  const auto A = csr<T>(exec, convection(9));
  const auto b = dense<T>(exec, fractions(147 * A.rows(), 1), 147);
  for (const char* method : {"auto", "bicgstab", "direct"}) {
    const auto x = Dense<T>::zeros(exec, 147, A.rows()).transposed();
    expect_each_column_solved(solve(A, b, x, {.solver = method}), A, b, x);
  }
}

EXECUTOR_TEST(ManyColumns, KeepTheirNumbersInAnErrorAndInTheIterate) {
  const auto A = csr<double>(exec, diffusion(5));
  const auto b = dense<double>(exec, fractions(140 * A.rows(), 1), 140);
  const auto x = Dense<double>::zeros(exec, A.rows(), 140);
  std::optional<Solver<double>> solver;
  solver.emplace(A, SolveOptions{.solver = "cg", .progress = [&](const Progress& so_far) {
                                   return so_far.iterations == 0 || solver->current_x().cols() == 140;
                                 }});
  EXPECT_TRUE(converged(solver->solve(b, x)));
  fill(b.column(137), not_a_number);
  EXPECT_ERROR(solver->solve(b, x), InvalidArgument, "in column 137");
}

DEVICE_TEST(ManyColumns, RepayFactorsThatOneWouldNot) {
  const auto A = csr<double>(exec, matrix_of({.side = 60}));
  const auto b = dense<double>(exec, fractions(40 * A.rows(), 1), 40);
  const auto x = Dense<double>::zeros(exec, A.rows(), 40);
  EXPECT_EQ(solve(A, b.column(0), x.column(0)).solver(), "cg");
  for (const bool knows_at_once : {true, false}) {
    fill(x, 0.0);
    const Result result = knows_at_once ? solve(A, b, x) : Solver<double>(A).solve(b, x);
    expect_each_column_solved(result, A, b, x);
    EXPECT_EQ(result.solver(), "direct");
    EXPECT_EQ(result.attempts().size(), 1);
  }
  fill(x, 0.0);
  EXPECT_EQ(solve(A, b, x, {.allow_direct = false}).solver(), "cg");
}

DEVICE_TEST(ManySolves, MoveToADearerSetUpOnceItWouldHaveBeenRepaid) {
  const auto A = csr<double>(exec, matrix_of({.side = 60}));
  const auto last_of_many = [&](const SolveOptions& options) {
    Solver<double> solver(A, options);
    std::optional<Result> result;
    for (int step = 0; step < 30; ++step) {
      const auto b = dense<double>(exec, fractions(A.rows(), step + 1));
      const auto x = Dense<double>::zeros(exec, A.rows());
      result = solver.solve(b, x);
      expect_each_column_solved(*result, A, b, x);
      EXPECT_TRUE(step > 0 || result->solver() == "cg");
    }
    return *result;
  };
  const Result moved = last_of_many({});
  EXPECT_EQ(moved.solver(), "direct");
  EXPECT_TRUE(moved.reason().ends_with("would have repaid it")) << moved.reason();
  EXPECT_EQ(last_of_many({.expected_solves = 1}).solver(), "cg");
}

EXECUTOR_TEST(RightHandSide, MayBeSparseOrComplex) {
  const auto A = csr<double>(exec, small_nonsymmetric());
  const auto x = Dense<double>::zeros(exec, 3, 3);
  EXPECT_TRUE(converged(solve(A, A, x)));
  EXPECT_TRUE(holds(x, {1, 0, 0, 0, 1, 0, 0, 0, 1}, 1e-7));

  const auto z = Dense<Number>::zeros(exec, 3, 2);
  const Result result = solve(A, dense<Number>(exec, {{6, 4}, {15, 2}, {24, 0}, {0, 6}, {0, 15}, {0, 24}}, 2), z);
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(holds(z, {{1, 1}, 2, 3, {0, 1}, {0, 2}, {0, 3}}, 1e-7));
}

}  // namespace
}  // namespace krylith::test

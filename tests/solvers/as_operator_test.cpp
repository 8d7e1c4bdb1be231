// Solvers as preconditioners, and operators of the caller's own as A.

#include "krylith/krylith.hpp"
#include "preconditioners/checks.hpp"
#include "support/errors.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

/// A as a caller's function that counts its products.
template <class T>
Operator<T> counted(const Operator<T>& A, int& products, std::function<void()> refresh = nullptr) {
  const auto in_form = [A, &products](Op op) {
    return [A, &products, op](const Dense<T>& x, Dense<T>& y) {
      ++products;
      A.apply(x, y, op);
    };
  };
  return {A.executor(), A.rows(), A.cols(), in_form(Op::none), {in_form(Op::conjugate_transpose), std::move(refresh)}};
}

SCALAR_SOLVER_TEST(AsOperator, InvertsAAndItsAdjoint) {
  const bool is_hermitian = options.solver == "cg" || options.solver == "minres" || options.solver == "cocg";
  const System<T> system(exec, is_hermitian ? diffusion(6) : convection(6));
  options.preconditioner = "jacobi";
  options.restart = 5;
  const Solver<T> inverse(system.A, options);
  for (const Op op : {Op::none, Op::transpose, Op::conjugate_transpose}) {
    const Dense<T> b = system.zeros();
    const Dense<T> x = Dense<T>::filled(exec, 36, 7);
    system.A.apply(dense<T>(exec, system.answer), b, op);
    inverse.apply(b, x, op);
    EXPECT_LT(relative_error(numbers_in(x), numbers_in(dense<T>(exec, system.answer))), accuracy<T>);
  }
}

EXECUTOR_TEST(AsOperator, MakesNoProductBeyondItsIterations) {
  const System<double> system(exec, diffusion(8));
  int products = 0;
  const Cg<double> inner(counted<double>(system.A, products), {.max_iterations = 4});
  inner.apply(system.b, system.zeros());
  EXPECT_EQ(products, 4);
}

SCALAR_TEST(AsOperator, GetsAFlexibleOuterMethod) {
  const System<T> system(exec, convection(12));
  const Dense<T> x = system.zeros();
  Solver<T> outer(system.A, Bicgstab<T>(system.A, {.rtol = 1e-2}), {.rtol = rtol<T>});
  const Result result = outer.solve(system.b, x);
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(honest(result, system.A, system.b, x));
  EXPECT_EQ(result.solver(), "fgmres");
  EXPECT_EQ(result.preconditioner(), "bicgstab");
  EXPECT_LE(result.iterations(), 6);
}

EXECUTOR_TEST(AsOperator, AppliesCompleteFactorsOnceAndFollowsRefresh) {
  const System<double> system(exec, convection(12));
  const Direct<double> factors(system.A);
  Gmres outer(system.A, factors, {.rtol = 1e-10});
  EXPECT_EQ(outer.solve(system.b, system.zeros()).iterations(), 1);
  set_values(system.A, scaled(3, diffusion(12).values));
  EXPECT_GT(outer.solve(system.b, system.zeros()).iterations(), 1);
  outer.refresh();
  const Result result = outer.solve(system.b, system.zeros());
  EXPECT_EQ(result.iterations(), 1);
  EXPECT_EQ(result.solver(), "gmres");
}

EXECUTOR_TEST(AsOperator, FactorsWithinTheMatrixFollowNewValues) {
  const Csr<double> K = csr<double>(exec, from_rows({{2, 0}, {0, 4}}));
  Solver<double> solver(2.0 * Operator<double>(Direct<double>(K)));
  const auto x = Dense<double>::zeros(exec, 2);
  set_values(K, {6, 8});
  EXPECT_TRUE(converged(solver.solve(dense<double>(exec, {1, 1}), x)));
  EXPECT_NEAR(x.to_vector()[0], 3, 1e-7);
  EXPECT_NEAR(x.to_vector()[1], 4, 1e-7);
}

EXECUTOR_TEST(AsOperator, ChoosesItsMethodAtTheFirstProduct) {
  const Csr<double> A = csr<double>(exec, from_rows({{1, 2, 0}, {2, 1, 2}, {0, 2, 1}}));
  const Solver<double> inverse(A);
  for (int k = 0; k < 2; ++k) {
    const auto x = Dense<double>::zeros(exec, 3);
    inverse.apply(dense<double>(exec, {5, 10, 7}), x);
    EXPECT_TRUE(holds(x, {1, 2, 3}, 1e-7));
  }
}

EXECUTOR_TEST(AsOperator, WorksInMixedPrecisionAndAroundANullSpace) {
  const System<double> system(exec, convection(6));
  for (const std::string method : {"gmres", "direct"}) {
    const Solver<double> inverse(system.A, {.solver = method, .rtol = 1e-10, .mixed_precision = true});
    for (const Operator<double>& same : {inverse * system.A, adjoint(inverse) * adjoint(system.A)}) {
      const Dense<double> x = system.zeros();
      same.apply(system.b, x);
      EXPECT_TRUE(holds(x, numbers_in(system.b), 1e-8)) << method;
    }
  }
  const Csr<double> singular = csr<double>(exec, from_rows({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}));
  const auto x = Dense<double>::zeros(exec, 3);
  Cg<double>(singular, {.null_space = NullSpace::constant()}).apply(dense<double>(exec, {4, 5, 6}), x);
  EXPECT_TRUE(holds(x, {-1, 0, 1}, 1e-8));
}

EXECUTOR_TEST(AsOperator, PassesOnAnInputThatIsNotFinite) {
  const auto x = Dense<double>::zeros(exec, 3);
  Cg<double>(csr<double>(exec, small_symmetric())).apply(dense<double>(exec, {1, infinity, 1}), x);
  EXPECT_FALSE(all_finite(numbers_in(x)));
}

EXECUTOR_TEST(AsOperator, FollowsNewValuesWithoutARefresh) {
  const System<double> system(exec, diffusion(6));
  for (const std::string method : {"cg", "lsmr"}) {
    const Csr<double> A = csr<double>(exec, diffusion(6));
    const Solver<double> inverse(A,
                                 {.solver = method, .preconditioner = "none", .rtol = 1e-10, .mixed_precision = true});
    const Dense<double> x = system.zeros();
    inverse.apply(system.b, x);
    set_values(A, scaled(4, diffusion(6).values));
    inverse.apply(4, system.b, 0, x);
    EXPECT_TRUE(holds(x, numbers_in(dense<double>(exec, system.answer)), 1e-8)) << method;
  }
}

EXECUTOR_TEST(AsOperator, IsRefusedWithinAOrOnceMovedFrom) {
  const Csr<double> A = csr<double>(exec, small_symmetric());
  Cg<double> inner(A);
  EXPECT_ERROR(Solver<double>(A * inner * A), InvalidArgument, "A contains an inner iteration");
  const Cg<double> moved = std::move(inner);
  EXPECT_ERROR(Solver<double>(A, inner), InvalidArgument, "moved from");  // NOLINT(bugprone-use-after-move)
}

SCALAR_TEST(ComposedSystem, HidesNoEquationBehindAPenalty) {
  Numbers penalties(100);
  penalties[0] = penalties[57] = is_single<T> ? 1e12 : 1e30;
  const Operator<T> A = csr<T>(exec, diffusion(10)) + csr<T>(exec, diagonal(penalties));
  const Dense<T> answer = dense<T>(exec, small_integers(100, 1));
  const auto b = Dense<T>::zeros(exec, 100);
  A.apply(answer, b);
  for (const std::string method : {"auto", "cg", "bicgstab"}) {
    const auto x = Dense<T>::zeros(exec, 100);
    EXPECT_TRUE(converged(kl::solve(A, b, x, {.solver = method}))) << method;
    EXPECT_TRUE(holds(x, numbers_in(answer), is_single<T> ? 1e-3 : 1e-6)) << method;
  }
}

EXECUTOR_TEST(ComposedSystem, PassesOverAStalePackedPart) {
  const System<double> system(exec, diffusion(6));
  const Operator<double> A = 0.25 * pack(system.A);
  set_values(system.A, scaled(4, diffusion(6).values));
  const Dense<double> x = system.zeros();
  EXPECT_TRUE(converged(kl::solve(A, system.b, x)));
  EXPECT_TRUE(holds(x, numbers_in(dense<double>(exec, system.answer)), 1e-6));
}

EXECUTOR_TEST(ComputedPreconditioner, IsReachedByTheSolversRefresh) {
  const Csr<double> A = csr<double>(exec, diagonal({1, 2}));
  const Csr<double> M = inverse_diagonal(A);
  Cg<double> solver(A, M);
  set_values(A, {4, 8});
  solver.refresh();
  EXPECT_TRUE(match(widen(M.values().to_vector()), {0.25, 0.125}));
}

EXECUTOR_TEST(OwnOperator, IsReachedByTheSolversRefresh) {
  const System<double> system(exec, diffusion(4));
  int products = 0;
  int of_A = 0;
  int of_M = 0;
  Solver<double> solver(counted<double>(system.A, products, [&] { ++of_A; }),
                        counted<double>(jacobi(system.A), products, [&] { ++of_M; }));
  EXPECT_TRUE(converged(solver.solve(system.b, system.zeros())));
  EXPECT_EQ(of_A + of_M, 0);
  solver.refresh();
  EXPECT_EQ(of_A, 1);
  EXPECT_EQ(of_M, 1);
}

SCALAR_TEST(OwnOperator, GivesTheLeastSquaresOfItsMatrix) {
  Matrix tall = convection(6);
  for (int i = 0; i < 10; ++i) {
    tall.add(i, 1);
    tall.add(3L * i + 1, Number(2, 1));
    tall.end_row();
  }
  for (const Matrix& matrix : {tall, transposed(tall)}) {
    const Csr<T> A = csr<T>(exec, matrix);
    const Dense<T> b = dense<T>(exec, fractions(A.rows(), 3));
    const auto expected = Dense<T>::zeros(exec, A.cols());
    ASSERT_TRUE(converged(kl::solve(A, b, expected)));
    int products = 0;
    const auto x = Dense<T>::zeros(exec, A.cols());
    const Result result = kl::solve(counted<T>(A, products), b, x);
    EXPECT_TRUE(converged(result));
    EXPECT_EQ(result.solver(), "lsmr");
    EXPECT_LT(relative_error(numbers_in(x), numbers_in(expected)), is_single<T> ? 1e-3 : 1e-6);
  }
}

}  // namespace
}  // namespace krylith::test

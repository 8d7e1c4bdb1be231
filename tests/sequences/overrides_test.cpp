#include "structure/systems.hpp"

namespace krylith::test {
namespace {

template <class T>
Result expect_transposed_solve(Solver<T>& solver, const Matrix& matrix, Op op) {
  const System<T> system(solver.executor(), transposed(matrix, op == Op::conjugate_transpose));
  const auto x = system.zeros();
  const Result result = solver.solve(system.b, x, {.transpose = op});
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(honest(result, system.A, system.b, x, default_rtol<T>));
  return result;
}

SCALAR_TEST(TransposedSolve, SharesTheSetUp) {
  const Matrix matrix = convection(12);
  const std::vector<SolveOptions> all{{},
                                      {.solver = "direct"},
                                      {.solver = "gmres", .preconditioner = "amg"},
                                      {.solver = "bicgstab", .preconditioner = "ilu0"},
                                      {.solver = "gmres", .preconditioner = "jacobi", .mixed_precision = true}};
  for (const SolveOptions& options : all) {
    const System<T> system(exec, matrix);
    Solver<T> solver(system.A, options);
    const Result plain = solver.solve(system.b, system.zeros());
    for (const Op op : {Op::transpose, Op::conjugate_transpose}) {
      const Result result = expect_transposed_solve(solver, matrix, op);
      EXPECT_EQ(result.preconditioner(), plain.preconditioner());
      EXPECT_LE(result.iterations(), plain.iterations() * 3 / 2) << plain.solver();
    }
  }
}

EXECUTOR_TEST(TransposedSolve, FollowsNewValuesWithOrWithoutARefresh) {
  const Matrix matrix = convection(8);
  auto A = csr<double>(exec, matrix);
  Direct<double> solver(A);
  expect_transposed_solve<double>(solver, matrix, Op::transpose);
  const Matrix other = shifted_by(matrix, 1);
  copy(dense<double>(exec, other.values), Dense<double>::view(exec, A.values().data(), A.nnz()));
  EXPECT_GT(expect_transposed_solve<double>(solver, other, Op::transpose).iterations(), 1);
  solver.refresh();
  EXPECT_EQ(expect_transposed_solve<double>(solver, other, Op::transpose).iterations(), 1);
}

DEVICE_TEST(TransposedSolve, TakesEveryKindOfSystem) {
  const Matrix matrix = convection(8);
  const auto A = csr<double>(exec, matrix);
  const Matrix reducible = with_identity_rows(diffusion(8), 5);
  Solver<double> given(A, ilu0(A));
  Solver<double> packed(pack(A));
  Solver<double> composed(0.5 * (A + A));
  Solver<double> reduced(csr<double>(exec, reducible), {.solver = "cg", .preconditioner = "jacobi", .reduce = true});
  for (Solver<double>* solver : {&given, &packed, &composed}) expect_transposed_solve(*solver, matrix, Op::transpose);
  expect_transposed_solve(reduced, reducible, Op::transpose);

  Solver<double> wide(csr<double>(exec, from_rows({{1, 0, 1}, {0, 2, 0}})));
  const auto x = Dense<double>::zeros(exec, 2);
  EXPECT_TRUE(converged(wide.solve(dense<double>(exec, {1, 4, 3}), x, {.transpose = Op::transpose})));
  EXPECT_TRUE(holds(x, {2, 2}, 1e-8));
  EXPECT_ERROR(wide.solve(x, x.clone(), {.transpose = Op::transpose}), InvalidArgument, "A's transpose");
}

EXECUTOR_TEST(Overrides, HoldForOneSolve) {
  const System<double> system(exec, convection(12));
  Solver<double> solver(system.A, {.guess_history = 0, .expected_solves = 1});
  const Result before = solver.solve(system.b, system.zeros());
  const auto x = system.zeros();
  const Result loose = solver.solve(system.b, x, {.rtol = 1e-2});
  EXPECT_TRUE(converged(loose));
  EXPECT_TRUE(honest(loose, system.A, system.b, x, 1e-2));
  EXPECT_LT(2 * loose.iterations(), before.iterations());
  EXPECT_EQ(loose.options().rtol, 1e-2);
  EXPECT_EQ(solver.solve(system.b, system.zeros(), {.atol = 1e6}).iterations(), 0);

  const Result short_one = solver.solve(system.b, system.zeros(), {.max_iterations = 2});
  EXPECT_TRUE(ended(short_one, Status::iteration_limit));
  EXPECT_EQ(short_one.attempts().size(), 1);
  EXPECT_ERROR(solver.solve(system.b, x, {.rtol = -1}), InvalidArgument, "rtol");
  EXPECT_TRUE(same_course(solver.solve(system.b, system.zeros()), before));
  EXPECT_FALSE(before.options().rtol);
}

EXECUTOR_TEST(Overrides, MayLengthenTheCycleOfGmres) {
  const System<double> system(exec, convection(12));
  Gmres<double> limited(system.A, {.max_iterations = 2});
  EXPECT_EQ(limited.solve(system.b, system.zeros(), {.max_iterations = 100}).iterations(),
            Gmres<double>(system.A).solve(system.b, system.zeros()).iterations());
}

}  // namespace
}  // namespace krylith::test

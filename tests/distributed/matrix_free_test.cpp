#include <stdexcept>

#include "distributed/world.hpp"

namespace krylith::test {
namespace {

/// The system's own rows as a function that gathers x by MPI alone, and so waits for every other rank's call.
template <class T>
Operator<T> gathering_function(const SplitSystem<T>& system) {
  const auto multiply = [&system](const Dense<T>& x, Dense<T>& y) {
    system.rows.apply(whole_of(x, system.own, system.whole.A.rows()), y);
  };
  return Operator<T>(system.x.executor(), system.own.count(), system.own.count(), multiply);
}

template <class T>
Operator<T> without_entries(const SplitSystem<T>& system) {
  return mpi::matrix_free(MPI_COMM_WORLD, gathering_function(system));
}

template <class T>
Operator<T> function_for(const Csr<T>& A) {
  return Operator<T>(A.executor(), A.rows(), A.cols(), [A](const Dense<T>& x, Dense<T>& y) { A.apply(x, y); });
}

template <class T>
void expect_course_of_one_process(const Executor& exec) {
  for (const std::string method : {"auto", "cg", "bicgstab", "gmres", "minres", "idr"}) {
    const Matrix matrix = method == "cg" || method == "minres" ? diffusion(7) : convection(7);
    for (const Stretch own : {Stretch::uneven(49), Stretch::none_on(0, 49)}) {
      SCOPED_TRACE(method);
      SplitSystem<T> system(exec, matrix, own);
      const SolveOptions options{.solver = method, .rtol = rtol<T>};
      Solver<T> solver(without_entries(system), options);
      const Result result = system.solve_by(solver);
      EXPECT_TRUE(converged(result));
      EXPECT_TRUE(holds(whole_of(system.x, own, 49), system.whole.answer, accuracy<T>));
      const Result alone = solve(function_for(system.whole.A), system.whole.b, system.whole.zeros(), options);
      EXPECT_LE(std::abs(result.iterations() - alone.iterations()), 2);
    }
  }
}

// A function in float rounds its residual too coarsely for `honest`.
EXECUTOR_TEST(MatrixFreeOverRanks, GoesLikeOneProcess) {
  expect_course_of_one_process<double>(exec);
  expect_course_of_one_process<Number>(exec);
}

EXECUTOR_TEST(MatrixFreeOverRanks, TakesThePreconditionerOfAMatrixAndFollowsNewValues) {
  for (const Stretch own : Stretch::awkward(144)) {
    SplitSystem<double> system(exec, from_gallery("diffusion5", 12), own);
    const Operator<double> A = without_entries(system);
    Solver<double> plain(A, {.solver = "cg", .rtol = rtol<double>});
    const std::int64_t unaided = system.solve_by(plain).iterations();
    for (const bool has_amg : {true, false}) {
      const Operator<double> M = has_amg ? make_preconditioner(system.A, {.preconditioner = "amg"}) : chebyshev(A);
      Solver<double> solver(A, M, {.solver = "cg", .rtol = rtol<double>});
      EXPECT_LT(system.solve_by(solver).iterations(), unaided);
      system.scale_values(3);
      solver.refresh();
      const Result result = system.solve_by(solver);
      EXPECT_TRUE(converged(result));
      EXPECT_LT(result.iterations(), unaided);
    }
  }
}

EXECUTOR_TEST(MatrixFreeOverRanks, ComposesWithAMatrix) {
  for (const Stretch own : Stretch::awkward(64)) {
    SplitSystem<double> system(exec, convection(8), own);
    const Operator<double> A = 3.0 * without_entries(system) - 2.0 * system.A;
    Solver<double> solver(A, jacobi(system.A));
    EXPECT_TRUE(converged(system.solve_by(solver, 1e-8)));
    EXPECT_TRUE(holds(whole_of(system.x, own, 64), system.whole.answer, 1e-6));
  }
}

EXECUTOR_TEST(MatrixFreeOverRanks, CallsItsHooksOnEveryRank) {
  const std::int64_t n = Stretch::none_on(0, 6).count();
  int calls = 0;
  const auto adjoint = [&](const Dense<double>& x, Dense<double>& y) {
    ++calls;
    copy(x, y);
    scale(2.0, y);
  };
  Operator<double> A = mpi::matrix_free(
      MPI_COMM_WORLD, Operator<double>(exec, n, n, adjoint, {.adjoint = adjoint, .refresh = [&] { calls += 10; }}));
  const auto y = Dense<double>::zeros(exec, n);
  A.apply(Dense<double>::filled(exec, n, 1), y, Op::transpose);
  A.refresh();
  EXPECT_EQ(calls, 11);
  EXPECT_EQ(y.to_vector(), std::vector(n, 2.0));
}

// The last rank's rows are too light to show in the plain residual.
EXECUTOR_TEST(MatrixFreeOverRanks, EquilibratesLocalMatrices) {
  const std::int64_t n = world_rank() == 0 && world_size() > 2 ? 0 : 36;
  const Matrix block = n == 0 ? Matrix{0} : shifted_by(diffusion(6), 0, is_last_rank() ? 1e-12 : 1);
  const System<double> own(exec, block);
  const Dense<double> x = own.zeros();
  const Result result = solve(mpi::matrix_free<double>(MPI_COMM_WORLD, own.A), own.b, x, {.rtol = 1e-8});
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(same_on_all_ranks(result));
  EXPECT_TRUE(holds(x, own.answer, 1e-5));
}

EXECUTOR_TEST(MatrixFreeOverRanks, APenaltyOnOneRankHidesNoErrorOfAComposedOperator) {
  Matrix matrix = diffusion(6);
  for (std::int64_t k = 0; k < matrix.row_offsets[1]; ++k) matrix.values[k] *= matrix.columns[k] == 0 ? 1e20 : 1;
  for (const Stretch own : Stretch::awkward(36)) {
    const SplitSystem<double> system(exec, matrix, own);
    EXPECT_TRUE(converged(solve(1.0 * without_entries(system), system.b, system.x)));
    EXPECT_TRUE(holds(whole_of(system.x, own, 36), system.whole.answer, 1e-5));
  }
}

EXECUTOR_TEST(MatrixFreeOverRanks, FailsOnAllRanksIfOneHasNoSolution) {
  Matrix matrix = diffusion(5);
  for (std::int64_t k = matrix.row_offsets[24]; k < matrix.row_offsets[25]; ++k) matrix.values[k] = 0;
  for (const Stretch own : Stretch::awkward(25)) {
    const SplitSystem<double> system(exec, matrix, own);
    const Operator<double> A = without_entries(system);
    for (const Operator<double>& form : {A, 2.0 * A}) {
      fill(system.x, 0);
      const Result result = solve(form, Dense<double>::filled(exec, own.count(), 1), system.x, {.max_iterations = 200});
      EXPECT_FALSE(result.converged());
      EXPECT_GE(result.relative_residual(), 0.199);
      EXPECT_TRUE(same_on_all_ranks(result));
    }
  }
}

// The other ranks' next step is a product, in whose calls to MPI they would wait for ever.
EXECUTOR_TEST(MatrixFreeOverRanks, AnExceptionReachesAllRanks) {
  SplitSystem<double> system(exec, diffusion(7));
  const std::int64_t n = system.own.count();
  int calls_left = 0;
  const Operator<double> failing(exec, n, n, [&](const Dense<double>& x, Dense<double>& y) {
    if (is_last_rank() && --calls_left == 0) throw std::domain_error("mine");
    copy(x, y);
  });
  const Operator<double> A = without_entries(system);
  for (const bool is_in_A : {false, true}) {
    Solver<double> solver(is_in_A ? A * mpi::matrix_free(MPI_COMM_WORLD, failing) : A, is_in_A ? identity(A) : failing,
                          {.solver = "gmres", .rtol = rtol<double>});
    for (const int calls : {1, 2, 5}) {
      calls_left = calls;
      const auto work = [&] { system.solve_by(solver); };
      EXPECT_TRUE(is_last_rank() ? throws<std::domain_error>(work, "mine") : throws<RankError>(work, ": mine"));
    }
    calls_left = 0;
    EXPECT_TRUE(converged(system.solve_by(solver)));
  }
}

EXECUTOR_TEST(MatrixFreeOverRanks, RefusesOnAllRanks) {
  const SplitSystem<double> system(exec, diffusion(5), Stretch::none_on(0, 25));
  const auto nothing = [](const Dense<double>& /*x*/, Dense<double>& /*y*/) {};
  EXPECT_ERROR(mpi::matrix_free(MPI_COMM_WORLD, Operator<double>(exec, 2, is_last_rank() ? 3 : 2, nothing)),
               InvalidArgument, "is 2 x 3, but must be square");
  for (const std::string name : {"jacobi", "amg"})
    EXPECT_ERROR(Solver<double>(without_entries(system), {.preconditioner = name}), InvalidArgument, "needs the");
  SKIP_ON_ONE_RANK();
  EXPECT_ERROR(mpi::matrix_free<double>(MPI_COMM_WORLD, system.A), InvalidArgument, "distributed already");
  EXPECT_ERROR(mpi::matrix_free(MPI_COMM_WORLD, 2.0 * gathering_function(system)), InvalidArgument,
               "compose the results");
}

}  // namespace
}  // namespace krylith::test

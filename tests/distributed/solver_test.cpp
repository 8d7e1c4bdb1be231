#include "distributed/world.hpp"

namespace krylith::test {
namespace {

SCALAR_TEST(SplitSolver, GoesLikeOneProcess) {
  for (const std::string method : {"cg", "bicgstab", "gmres", "fgmres", "minres", "idr"}) {
    const Matrix matrix = method == "cg" || method == "minres" ? diffusion(13) : convection(13);
    for (const Stretch own : Stretch::awkward(matrix.rows())) {
      SCOPED_TRACE(method);
      SplitSystem<T> system(exec, matrix, own);
      const SolveOptions options{.solver = method, .preconditioner = "jacobi", .rtol = rtol<T>};
      const Result result = system.solve(options);
      EXPECT_TRUE(converged(result));
      EXPECT_TRUE(holds(whole_of(system.x, own, matrix.rows()), system.whole.answer, accuracy<T>));
      const Result alone = solve(system.whole.A, system.whole.b, system.whole.zeros(), options);
      EXPECT_LE(std::abs(result.iterations() - alone.iterations()), 2);
    }
  }
}

EXECUTOR_TEST(SplitSolver, TakesEveryPreconditioner) {
  for (const Stretch own : Stretch::awkward(400)) {
    SplitSystem<double> system(exec, diffusion(20), own);
    const std::int64_t plain = system.solve({.solver = "gmres", .preconditioner = "none"}).iterations();
    for (const std::string& name : preconditioner_names()) {
      SCOPED_TRACE(name);
      const Result result = system.solve({.preconditioner = name});
      EXPECT_TRUE(converged(result));
      EXPECT_EQ(result.preconditioner(), name == "auto" ? "jacobi" : name);
      EXPECT_LT(result.iterations(), name == "none" ? 2 * plain : plain);
    }
  }
}

SCALAR_TEST(SplitSolver, HasTheChebyshevOfOneProcess) {
  const SplitSystem<T> system(exec, diffusion(13), Stretch::none_on(1, 169));
  const Dense<T> expected = system.whole.zeros();
  chebyshev(system.whole.A).apply(system.whole.b, expected);
  chebyshev(system.A).apply(system.b, system.x);
  EXPECT_TRUE(holds(whole_of(system.x, system.own, 169), numbers_in(expected), 1000 * epsilon<T>));
}

EXECUTOR_TEST(SplitSolver, SeesAsymmetryBetweenRanks) {
  Matrix matrix = diffusion(12);
  EXPECT_EQ(choose(SplitSystem<Number>(exec, matrix).A).solver, "cg");
  matrix.columns[matrix.row_offsets[1] - 1] = 143;
  EXPECT_EQ(choose(SplitSystem<Number>(exec, matrix).A).solver, "bicgstab");
}

EXECUTOR_TEST(SplitSolver, SolvesSeveralColumnsThatEndApart) {
  for (const std::string method : {"cg", "gmres"}) {
    const SplitSystem<double> system(exec, diffusion(13), Stretch::none_on(0, 169));
    const auto B = Dense<double>::zeros(exec, system.own.count(), 3);
    copy(system.b, B.column(0));
    fill(B.column(2), world_rank());
    const auto X = Dense<double>::zeros(exec, system.own.count(), 3);
    copy(dense<double>(exec, system.own.from(scaled(1 + 1e-5, system.whole.answer))), X.column(0));
    const Result result = solve(system.A, B, X, {.solver = method, .preconditioner = "jacobi", .rtol = rtol<double>});
    EXPECT_TRUE(converged(result));
    for (int j = 0; j < 3; ++j)
      EXPECT_TRUE(honest(result.column(j), system.whole.A, whole_of(B.column(j), system.own, 169),
                         whole_of(X.column(j), system.own, 169)));
  }
}

EXECUTOR_TEST(SplitSolver, FollowsNewValuesWithOrWithoutARefresh) {
  for (const std::string name : {"jacobi", "chebyshev", "amg"}) {
    SplitSystem<double> system(exec, from_gallery("diffusion5", 24));
    Solver<double> solver(system.A, {.solver = "cg", .preconditioner = name, .rtol = rtol<double>});
    const Result before = system.solve_by(solver);
    system.scale_values(1.0 / 64);
    EXPECT_TRUE(converged(system.solve_by(solver)));
    solver.refresh();
    EXPECT_EQ(system.solve_by(solver).iterations(), before.iterations());
  }
}

EXECUTOR_TEST(SplitSolver, IgnoresTheBatchAndTheScaleOfB) {
  SplitSystem<double> system(exec, convection(13));
  const Result first = system.solve({.solver = "bicgstab", .preconditioner = "jacobi", .batch = 1});
  EXPECT_TRUE(same_course(system.solve({.solver = "bicgstab", .preconditioner = "jacobi", .batch = 50}), first));
  scale(0x1p600, system.b);
  scale(0x1p600, system.whole.b);
  EXPECT_TRUE(same_course(system.solve({.solver = "bicgstab", .preconditioner = "jacobi"}), first));
}

EXECUTOR_TEST(SplitSolver, RemovesANullSpace) {
  for (const std::string name : {"jacobi", "amg"}) {
    const SplitSystem<double> system(exec, matrix_of({.side = 24, .insulated = true}), Stretch::none_on(1, 576));
    axpy(1, Dense<double>::filled(exec, system.own.count(), 1), system.b);
    const Result result =
        solve(system.A, system.b, system.x, {.preconditioner = name, .null_space = NullSpace::constant()});
    EXPECT_TRUE(converged(result));
    EXPECT_TRUE(same_on_all_ranks(result));
    const Dense<double> x = whole_of(system.x, system.own, 576);
    EXPECT_LT(true_residual(system.whole.A, system.whole.b, x), 1.01e-8);
    EXPECT_NEAR(dot(x, Dense<double>::filled(exec, 576, 1)), 0, 1e-9);
  }
}

EXECUTOR_TEST(SplitSolver, ClimbsTogetherAndClaimsNoFalseSuccess) {
  Matrix singular = diffusion(10);
  for (std::size_t k = 0; k < singular.values.size(); ++k) {
    if (singular.columns[k] == 99) singular.values[k] = 0;
  }
  SplitSystem<double> system(exec, singular);
  fill(system.b, 1);
  fill(system.whole.b, 1);
  const Result result = solve(system.A, system.b, system.x, {.max_iterations = 100});
  EXPECT_TRUE(same_on_all_ranks(result));
  // x grows along the null vector, where the check also counts what plain double would lose.
  const double residual = true_residual(system.whole.A, system.whole.b, whole_of(system.x, system.own, 100));
  EXPECT_GT(result.relative_residual(), 0.99 * residual);
  EXPECT_FALSE(result.converged());
  EXPECT_GT(result.attempts().size(), 1);
}

EXECUTOR_TEST(SplitSolver, LetsNoRanksEquationsHide) {
  for (const bool by_penalty : {true, false}) {
    // Only the first rank has heavy rows.
    Matrix matrix = diffusion(12);
    for (std::int64_t k = 0; k < matrix.row_offsets[1]; ++k) {
      if (!by_penalty || matrix.columns[k] == 0) matrix.values[k] *= 1e30;
    }
    for (const std::optional<double> tolerance : {std::optional<double>(), std::optional(1e-8)}) {
      for (const std::string preconditioner : {"auto", "none", "amg"}) {
        SplitSystem<double> system(exec, matrix);
        const Result result =
            solve(system.A, system.b, system.x, {.preconditioner = preconditioner, .rtol = tolerance});
        EXPECT_TRUE(converged(result));
        EXPECT_TRUE(same_on_all_ranks(result));
        EXPECT_TRUE(holds(whole_of(system.x, system.own, 144), system.whole.answer, 1e-6)) << result;
      }
    }
  }
}

EXECUTOR_TEST(SplitSolver, SetsEveryPreconditionerUpFromTheCurrentValues) {
  for (const std::string name : {"jacobi", "block-jacobi", "chebyshev", "ilu0"}) {
    SplitSystem<double> system(exec, diffusion(12));
    Operator<double> M = make_preconditioner(system.A, {.preconditioner = name});
    M.apply(system.b, system.x);
    const Numbers expected = scaled(0.25, numbers_in(system.x));
    system.scale_values(4);
    make_preconditioner(system.A, {.preconditioner = name}).apply(system.b, system.x);
    EXPECT_TRUE(holds(system.x, expected, 1e-12)) << name;
    M.refresh();
    M.apply(system.b, system.x);
    EXPECT_TRUE(holds(system.x, expected, 1e-12)) << name;
  }
}

EXECUTOR_TEST(SplitSolver, WarnsOfScalesThatDifferOnlyBetweenRanks) {
  Matrix small = diffusion(6);
  small.values = scaled(1e-12, small.values);
  SplitSystem<double> system(exec, side_by_side(diffusion(6), small), Stretch::even(72));
  EXPECT_GT(system.solve({.preconditioner = "jacobi"}).condition_estimate(), 1e11);
}

EXECUTOR_TEST(SplitSolver, NamesTheFaultInTheWholeMatrix) {
  const auto diagnosis = [&](const Matrix& matrix) {
    const Stretch own = Stretch::none_on(0, matrix.rows());
    const auto A = mpi::Matrix<double>::from_rows(MPI_COMM_WORLD, csr<double>(exec, own.from(matrix)));
    return solve(A, Dense<double>::filled(exec, A.rows(), 1), Dense<double>::zeros(exec, A.rows()),
                 {.max_iterations = 100})
        .diagnosis();
  };
  Matrix matrix = diffusion(10);
  matrix.values.back() = not_a_number;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "row 99 of A", diagnosis(matrix));
  std::fill(matrix.values.begin() + matrix.row_offsets[99], matrix.values.end(), 0);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "row 99, counting from 0, is empty", diagnosis(matrix));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "rows sum to zero", diagnosis(matrix_of({.side = 10, .insulated = true})));
}

EXECUTOR_TEST(SplitSolver, LetsTheCallbackTalkToOtherRanks) {
  SplitSystem<double> system(exec, from_gallery("diffusion5", 40));
  const auto all_go_on = [](const Progress& so_far) {
    return mpi::sum(MPI_COMM_WORLD, so_far.iterations >= 1 ? 1 : 0) == 0;
  };
  EXPECT_TRUE(ended(system.solve({.preconditioner = "ilut", .rtol = 1e-30, .progress = all_go_on}), Status::cancelled));
}

EXECUTOR_TEST(SplitSolver, TakesPreconditionersOfDifferentKinds) {
  SplitSystem<double> system(exec, diffusion(13));
  const Operator<double> M = world_rank() == 0 ? as_callable(jacobi(system.A)) : jacobi(system.A);
  Cg<double> cg(system.A, M, {.rtol = rtol<double>});
  EXPECT_EQ(system.solve_by(cg).iterations(), system.solve({.solver = "cg", .preconditioner = "jacobi"}).iterations());
}

EXECUTOR_TEST(SplitSolver, StopsEverywhereWhenOneRankAsks) {
  SplitSystem<double> system(exec, from_gallery("diffusion5", 40));
  for (const std::string name : {"jacobi", "ilut"}) {
    SolveOptions options{.preconditioner = name, .rtol = 1e-30};
    if (is_last_rank()) options.progress = [](const Progress&) { return false; };
    EXPECT_TRUE(ended(system.solve(options), Status::cancelled));
    EXPECT_TRUE(
        ended(system.solve({.preconditioner = name, .rtol = 1e-30, .time_limit = is_last_rank() ? 0 : infinity}),
              Status::time_limit));
  }
}

}  // namespace
}  // namespace krylith::test

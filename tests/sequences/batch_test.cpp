#include "structure/systems.hpp"

namespace krylith::test {
namespace {

/// Systems on one pattern, each with its own values and its own known answer.
template <class T>
struct Systems {
  Systems(const Executor& its_exec, const Matrix& pattern, int count) : exec(its_exec) {
    for (int j = 0; j < count; ++j) {
      matrices.push_back(changed(pattern, [&](auto i, auto k, Number a) { return (i == k ? 1 + 0.1 * j : 1) * a; }));
      answers.push_back(fractions(pattern.cols, j + 1));
      sides.push_back(reference_product<T>(matrices[j], answers[j]));
    }
  }

  BatchResult solve(const SolveOptions& options = {}) {
    Numbers values;
    Numbers b;
    for (const Matrix& matrix : matrices) values.insert(values.end(), matrix.values.begin(), matrix.values.end());
    for (const Numbers& side : sides) b.insert(b.end(), side.begin(), side.end());
    x = Dense<T>::filled(exec, matrices[0].cols, std::ssize(sides), narrow<T>(not_a_number));
    return solve_batch(csr<T>(exec, matrices[0]), dense<T>(exec, values, x->cols()), dense<T>(exec, b, x->cols()), *x,
                       options);
  }

  void expect_solved(const BatchResult& result, int j) const {
    EXPECT_EQ(result.statuses[j], Status::converged) << j;
    EXPECT_LT(relative_error(numbers_in(x->column(j)), widen(narrow<T>(answers[j]))), is_single<T> ? 1e-4 : 1e-7) << j;
    const double residual = true_residual(csr<T>(exec, matrices[j]), dense<T>(exec, sides[j]), x->column(j));
    EXPECT_NEAR(result.relative_residuals[j], residual, 0.5 * residual + 1e-16) << j;
  }

  Executor exec;
  std::vector<Matrix> matrices;
  std::vector<Numbers> answers;
  std::vector<Numbers> sides;
  std::optional<Dense<T>> x;
};

SCALAR_TEST(Batch, SolvesEachSystemByTheSharedLu) {
  for (const Matrix& pattern : {convection(5), shuffled(convection(17)), small_nonsymmetric(), diagonal({2})}) {
    Systems<T> systems(exec, pattern, 5);
    const BatchResult result = systems.solve();
    EXPECT_EQ(result.solved_apart, 0);
    for (int j = 0; j < 5; ++j) systems.expect_solved(result, j);
  }
}

SCALAR_TEST(Batch, RunsANamedMethodOnAllSystemsTogether) {
  for (const std::string solver : {"cg", "bicgstab", "gmres"}) {
    for (const std::string preconditioner : {"auto", "none"}) {
      SCOPED_TRACE(testing::Message() << solver << " with " << preconditioner);
      for (const Matrix& pattern :
           {solver == "cg" ? from_gallery("diffusion5", 12) : scrambled(convection(12)), diagonal({2})}) {
        Systems<T> systems(exec, pattern, 3);
        const BatchResult result = systems.solve({.solver = solver, .preconditioner = preconditioner});
        EXPECT_EQ(result.solved_apart, 0);
        for (int j = 0; j < 3; ++j) systems.expect_solved(result, j);
      }
    }
  }
}

EXECUTOR_TEST(Batch, IteratesOnlyAsFarAsANamedTolerance) {
  Systems<double> systems(exec, convection(12), 2);
  const BatchResult result = systems.solve({.solver = "gmres", .rtol = 1e-5});
  EXPECT_EQ(result.solved_apart, 0);
  for (const double residual : result.relative_residuals) EXPECT_TRUE(residual > 1e-8 && residual <= 1e-5) << residual;
}

EXECUTOR_TEST(Batch, FindsAnErrorThatHidesFromAMethodsResidual) {
  Systems<double> systems(exec, from_rows({{1, 1 - 1e-11, 0}, {1 - 1e-11, 1, 0}, {0, 0, 1}}), 1);
  for (const std::string solver : {"cg", "bicgstab", "gmres"}) {
    EXPECT_TRUE(systems.solve({.solver = solver}).converged());
    EXPECT_LT(relative_error(numbers_in(*systems.x), widen(narrow<double>(systems.answers[0]))), 1e-4) << solver;
  }
}

EXECUTOR_TEST(Batch, TakesRepeatsAnUnsymmetricPatternAndAZeroDiagonal) {
  const Matrix cycle = from_rows({{0, 2, 0, 0}, {0, 0, 3, 0.5}, {1, 0, 0, 4}, {5, 0, 0, 0}});
  for (const Matrix& pattern : {scrambled(convection(4)), cycle}) {
    Systems<double> systems(exec, pattern, 3);
    const BatchResult result = systems.solve();
    EXPECT_EQ(result.solved_apart, 0);
    for (int j = 0; j < 3; ++j) systems.expect_solved(result, j);
  }
}

EXECUTOR_TEST(Batch, KeepsABadSystemToItself) {
  Systems<double> systems(exec, from_rows({{1, 1, 0}, {1, 3, 1}, {0, 1, 1}}), 7);
  systems.matrices[1].values[2] = not_a_number;
  systems.sides[2][0] = infinity;
  systems.matrices[3].values = {1, 1, 1, 2, 1, 1, 1};  // singular, and b is inconsistent
  systems.matrices[4].values = {0, 1, 1, 0, 1, 1, 2};  // regular, but needs other pivots
  systems.sides[4] = reference_product<double>(systems.matrices[4], systems.answers[4]);
  systems.sides[5] = Numbers(3);
  for (const std::string solver : {"auto", "bicgstab", "gmres"}) {
    SCOPED_TRACE(solver);
    const BatchResult result = systems.solve({.solver = solver});
    EXPECT_FALSE(result.converged());
    for (const int j : {0, 4, 6}) systems.expect_solved(result, j);
    EXPECT_EQ(result.statuses[1], Status::non_finite);
    EXPECT_EQ(result.statuses[2], Status::non_finite);
    EXPECT_NE(result.statuses[3], Status::converged);
    EXPECT_EQ(result.statuses[5], Status::converged);
    EXPECT_TRUE(holds(systems.x->column(5), Numbers(3)));
    EXPECT_TRUE(all_finite(numbers_in(*systems.x)));
  }
}

EXECUTOR_TEST(Batch, DistrustsFactorsThatHaveGrown) {
  Systems<double> systems(exec, from_rows({{1e-17, 1, 2}, {1, 3, 7}, {1, 3, 7 + 1e-6}}), 1);
  const BatchResult result = systems.solve();
  EXPECT_EQ(result.solved_apart, 1);
  systems.expect_solved(result, 0);
}

EXECUTOR_TEST(Batch, GoesOnPastASystemThatIsRefused) {
  Systems<double> systems(exec, from_rows({{1, -1}, {-1, 1}}), 3);  // only the first annihilates constants
  systems.matrices[2] = systems.matrices[0];
  const BatchResult result = systems.solve({.null_space = NullSpace::constant()});
  EXPECT_EQ(result.statuses, (std::vector{Status::converged, Status::breakdown, Status::converged}));
  EXPECT_TRUE(result.first_failure.starts_with("in system 1,")) << result.first_failure;
}

EXECUTOR_TEST(Batch, IsIndifferentToTheScalesOfRowsAndOfB) {
  Systems<double> systems(exec, in_units(convection(6), {1e30, 1, 1e-30}), 2);
  systems.sides[1] = scaled(1e-200, systems.sides[1]);
  const BatchResult result = systems.solve();
  systems.expect_solved(result, 0);
  EXPECT_TRUE(result.converged());
  EXPECT_TRUE(holds(systems.x->column(1), scaled(1e-200, widen(narrow<double>(systems.answers[1]))), 1e-10));
}

EXECUTOR_TEST(Batch, KeepsToANamedMethodAndRefusesWhatDoesNotFit) {
  Systems<double> systems(exec, convection(5), 2);
  const BatchResult result = systems.solve({.solver = "gmres", .preconditioner = "none", .max_iterations = 1});
  EXPECT_EQ(result.statuses, std::vector(2, Status::iteration_limit));
  const auto A = csr<double>(exec, small_symmetric());
  const auto zeros = [&](int rows, int cols) { return Dense<double>::zeros(exec, rows, cols); };
  EXPECT_ERROR(solve_batch(A, zeros(6, 2), zeros(3, 2), zeros(3, 2)), InvalidArgument, "must have A's 7 values");
  EXPECT_TRUE(solve_batch(A, zeros(7, 0), zeros(3, 0), zeros(3, 0)).statuses.empty());
}

}  // namespace
}  // namespace krylith::test

#include "structure/systems.hpp"

namespace krylith::test {
namespace {

const SolveOptions reduced{.solver = "cg", .preconditioner = "jacobi", .reduce = true};

/// With every tenth unknown fixed by a multiplier of its own.
Matrix with_multipliers(const Matrix& matrix) {
  Matrix whole{.cols = matrix.rows() + matrix.rows() / 10};
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k)
      whole.add(matrix.columns[k], matrix.values[k]);
    if (i % 10 == 3) whole.add(matrix.rows() + i / 10, -2);
    whole.end_row();
  }
  for (std::int64_t i = 3; i < matrix.rows(); i += 10) {
    whole.add(i, 5);
    whole.end_row();
  }
  return whole;
}

template <class T>
void expect_answer(const Executor& exec, const Matrix& matrix, std::int64_t most_iterations) {
  const System<T> system(exec, matrix);
  const auto x = system.zeros();
  const Result result = solve(system.A, system.b, x, reduced);
  EXPECT_TRUE(converged(result));
  EXPECT_LE(result.iterations(), most_iterations);
  EXPECT_LT(relative_error(numbers_in(x), system.answer), is_single<T> ? 1e-3 : 1e-6);
}

SCALAR_TEST(Reduction, GivesCgTheSymmetricSystemBack) {
  const Matrix grid = diffusion(10);
  const Matrix penalised = changed(grid, [](auto i, auto j, Number a) { return i == j && i % 7 == 0 ? 1e30 : a; });
  const Matrix scaled_rows = in_units(grid, {1, -40, 0.03, 2, 9, 0.5, 3});
  for (const Matrix& matrix : {with_identity_rows(grid, 7), in_units(penalised, {1, 2}), scaled_rows,
                               with_multipliers(with_identity_rows(scaled_rows, 10))})
    expect_answer<T>(exec, matrix, 50);
}

DEVICE_TEST(Reduction, FollowsNewValuesAndSeveralColumns) {
  const Matrix first = with_multipliers(diffusion(10));
  const Matrix second = with_multipliers(with_identity_rows(in_units(diffusion(10), {1, 3, 7}), 5));
  const auto A = csr<double>(exec, first);
  Solver<double> solver(A, reduced);
  const auto b = dense<double>(exec, fractions(2 * A.rows(), 1), 2);
  for (const Matrix& matrix : {first, second}) {
    set_values(A, matrix.values);
    const auto x = Dense<double>::zeros(exec, A.rows(), 2);
    EXPECT_TRUE(converged(solver.solve(b, x)));
    for (int j = 0; j < 2; ++j) EXPECT_LT(true_residual(A, b.column(j), x.column(j)), 1e-8);
  }
}

DEVICE_TEST(Reduction, FollowsValuesThatOnlyChangePlaces) {
  const auto A = csr<double>(exec, from_rows({{2, 1}, {1, 4}}));
  Solver<double> solver(A, reduced);
  set_values(A, {4, 1, 1, 2});
  const auto x = Dense<double>::zeros(exec, 2);
  EXPECT_EQ(solver.solve(dense<double>(exec, {6, 5}), x).iterations(), 2);
  EXPECT_TRUE(holds(x, {1, 2}, 1e-12));
}

DEVICE_TEST(Reduction, SeesImaginaryEntries) {
  const Matrix grid = shifted_by(from_gallery("poisson7", 11), 0.5);
  const auto off_diagonal = [&](Number above, Number below) {
    return changed(grid, [&](auto i, auto j, Number a) { return i == j ? a : a * (j > i ? above : below); });
  };
  expect_answer<Number>(exec, off_diagonal({0, 1}, {0, -1}), 50);
  EXPECT_FALSE(structure_of(csr<Number>(exec, off_diagonal({1, 0.8}, 1))).is_symmetric_once_reduced);
}

DEVICE_TEST(Reduction, ShowsTheCallersOwnUnknownsWhileItRuns) {
  const System<double> system(exec, with_identity_rows(diffusion(10), 7));
  std::optional<Solver<double>> solver;
  std::optional<Number> fixed;
  SolveOptions options = reduced;
  options.batch = 1;
  options.progress = [&](const Progress& progress) {
    if (progress.iterations == 1) fixed = numbers_in(solver->current_x())[7];
    return true;
  };
  solver.emplace(system.A, options);
  EXPECT_TRUE(converged(solver->solve(system.b, system.zeros())));
  EXPECT_NEAR(fixed.value().real(), system.answer[7].real(), 1e-12);
}

DEVICE_TEST(Reduction, RefusesWhatItCannotMakeSymmetric) {
  const auto A = csr<double>(exec, from_gallery("transport", 4));
  EXPECT_ERROR(Solver<double>(A, reduced), InvalidArgument, "A isn't symmetric, even without");
  EXPECT_ERROR(Solver<double>(A, SolveOptions{.solver = "gmres", .reduce = true}), InvalidArgument,
               "for the solvers cg and cocg");
  const System<double> broken(exec, from_rows({{2, NAN}, {1, 2}}));
  EXPECT_EQ(solve(broken.A, dense<double>(exec, {1, 1}), broken.zeros(), reduced).status(), Status::non_finite);
  EXPECT_ERROR(Cg<double>(A, jacobi(A), SolveOptions{.reduce = true}), InvalidArgument, "given as an operator");
}

}  // namespace
}  // namespace krylith::test

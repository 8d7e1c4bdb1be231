#include "structure/systems.hpp"

namespace krylith::test {
namespace {

/// A system whose values a test overwrites.
struct Changing : System<double> {
  using System::System;

  Result solve_for(Solver<double>& solver, const Matrix& matrix) {
    copy(dense<double>(A.executor(), matrix.values), Dense<double>::view(A.executor(), A.values().data(), A.nnz()));
    solver.refresh();
    const auto x = zeros();
    const Result result = solver.solve(b, x);
    EXPECT_TRUE(converged(result));
    EXPECT_TRUE(honest(result, A, b, x, 1e-8));
    return result;
  }
};

DEVICE_TEST(OnRefresh, DoesWhatIsNamed) {
  const Matrix even = matrix_of({.side = 30});
  const Matrix stretched = matrix_of({.side = 30, .along_axis = {1, 1e-3, 1}});
  const auto iterations = [&](OnRefresh action) {
    Changing system(exec, even);
    Solver<double> solver(system.A, {.solver = "cg", .preconditioner = "amg", .rtol = 1e-8, .on_refresh = action});
    return system.solve_for(solver, stretched).iterations();
  };
  const System<double> fresh(exec, stretched);
  const Result of_fresh = solve(fresh.A, System<double>(exec, even).b, fresh.zeros(),
                                {.solver = "cg", .preconditioner = "amg", .rtol = 1e-8});
  EXPECT_EQ(iterations(OnRefresh::rebuild), of_fresh.iterations());
  EXPECT_GT(iterations(OnRefresh::renew), of_fresh.iterations());
  EXPECT_GT(iterations(OnRefresh::keep), iterations(OnRefresh::renew));
  EXPECT_EQ(iterations(OnRefresh::automatic), iterations(OnRefresh::renew));
}

DEVICE_TEST(OnRefresh, KeepsDearFactorsThroughASmallChangeOnly) {
  const Matrix start = shifted_by(matrix_of({.side = 14, .dimensions = 3}), -0.3);
  Changing system(exec, start);
  Solver<double> solver(system.A, {.expected_solves = 100});
  ASSERT_EQ(solver.solve(system.b, system.zeros()).solver(), "direct");
  const Result kept = system.solve_for(solver, shifted_by(start, 1e-7));
  EXPECT_GT(kept.iterations(), 1);
  EXPECT_FALSE(kept.factor_summary()) << "its determinant would be the old matrix's";
  const Result renewed = system.solve_for(solver, shifted_by(start, -2));
  EXPECT_EQ(renewed.iterations(), 1);
  EXPECT_TRUE(renewed.factor_summary());
}

DEVICE_TEST(OnRefresh, RebuildsAmgOnceItsCoarseningHasCostAsMuch) {
  Changing system(exec, matrix_of({.side = 150}));
  Solver<double> solver(system.A, {.solver = "cg", .rtol = 1e-8, .expected_solves = 1000});
  ASSERT_EQ(solver.solve(system.b, system.zeros()).preconditioner(), "amg");
  const Matrix stretched = matrix_of({.side = 150, .along_axis = {1, 1e-2, 1}});
  const std::int64_t renewed = system.solve_for(solver, stretched).iterations();
  std::int64_t latest = renewed;
  for (int step = 0; step < 30 && latest == renewed; ++step) latest = system.solve_for(solver, stretched).iterations();
  EXPECT_LT(2 * latest, renewed);
}

DEVICE_TEST(OnRefresh, ChoosesAfreshAfterValuesThatNothingSolves) {
  const Matrix start = shifted_by(matrix_of({.side = 14, .dimensions = 3}), -0.3);
  Changing system(exec, start);
  Solver<double> solver(system.A, {.expected_solves = 100, .on_refresh = OnRefresh::renew});
  ASSERT_EQ(solver.solve(system.b, system.zeros()).solver(), "direct");
  fill(Dense<double>::view(exec, system.A.values().data(), 1), std::numeric_limits<double>::quiet_NaN());
  solver.refresh();
  EXPECT_EQ(solver.solve(system.b, system.zeros()).status(), Status::non_finite);
  EXPECT_EQ(system.solve_for(solver, start).solver(), "direct");
}

SCALAR_TEST(Assembled, FollowsItsTriplets) {
  auto triplets = Coo<T>::from_vectors(exec, 2, 3, {1, 0, 1, 0}, {2, 1, 2, 0}, {1, 2, 3, 4});
  Csr<T> A = assembled(triplets);
  EXPECT_TRUE(same_arrays(arrays_of(A), from_rows({{4, 2, 0}, {0, 0, 4}})));
  copy(dense<T>(exec, {5, 6, 7, 8}), Dense<T>::view(exec, triplets.values().data(), 4));
  A.refresh();
  EXPECT_TRUE(same_arrays(arrays_of(A), from_rows({{8, 6, 0}, {0, 0, 12}})));
}

}  // namespace
}  // namespace krylith::test

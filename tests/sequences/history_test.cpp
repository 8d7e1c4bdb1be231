#include "structure/systems.hpp"

namespace krylith::test {
namespace {

/// A bump on a square grid, which moves a twentieth of its width a step.
Numbers bump(int side, int step) {
  Numbers load;
  for (int i = 0; i < side * side; ++i) {
    const double x = (i % side - 8) / 4.0 - step / 20.0;
    const double y = (i / side - 12) / 4.0;  // NOLINT(bugprone-integer-division): the row
    load.push_back(std::exp(-x * x - y * y) * Number(1, x));
  }
  return load;
}

/// Each starts from the solution before.
template <class T>
std::int64_t iterations_of_steps(const Executor& exec, SolveOptions options, double growth = 1) {
  auto A = csr<T>(exec, diffusion(24));
  options.rtol = default_rtol<T>;
  Solver<T> solver(A, options);
  const auto x = Dense<T>::zeros(exec, A.rows());
  std::int64_t total = 0;
  for (int step = 0; step < 30; ++step) {
    scale(narrow<T>(growth), Dense<T>::view(exec, A.values().data(), A.nnz()));
    const auto b = dense<T>(exec, bump(24, step));
    const Result result = solver.solve(b, x);
    EXPECT_TRUE(converged(result));
    EXPECT_TRUE(honest(result, A, b, x, default_rtol<T>));
    total += result.iterations();
  }
  return total;
}

SCALAR_TEST(GuessHistory, SavesMuchOfASmoothSequence) {
  const std::int64_t without = iterations_of_steps<T>(exec, {.solver = "cg"});
  for (const int length : {8, 11}) {
    EXPECT_LT(iterations_of_steps<T>(exec, {.solver = "cg", .guess_history = length}), without * 6 / 10);
    EXPECT_LT(iterations_of_steps<T>(exec, {.solver = "cg", .guess_history = length}, 1.01), without * 6 / 10);
  }
}

EXECUTOR_TEST(GuessHistory, IsOnOnlyUnderTheAutomaticChoice) {
  const System<double> system(exec, diffusion(12));
  const auto second_solve = [&](const SolveOptions& options) {
    Solver<double> solver(system.A, options);
    solver.solve(system.b, system.zeros());
    const auto thrice = system.b.clone();
    scale(3.0, thrice);
    const auto x = system.zeros();
    const Result result = solver.solve(thrice, x);
    EXPECT_TRUE(converged(result));
    EXPECT_LT(relative_error(numbers_in(x), scaled(3, system.answer)), 1e-6);
    return result.iterations();
  };
  EXPECT_EQ(second_solve({}), 0);
  EXPECT_GT(second_solve({.guess_history = 0}), 5);
  EXPECT_GT(second_solve({.solver = "cg"}), 5);
}

EXECUTOR_TEST(GuessHistory, YieldsToABetterGuessAndHidesNoBadOne) {
  const auto A = csr<double>(exec, diffusion(24));
  Solver<double> solver(A, {.solver = "cg", .guess_history = 4});
  const auto x = Dense<double>::zeros(exec, A.rows());
  solver.solve(dense<double>(exec, bump(24, 0)), x);
  const auto b = dense<double>(exec, bump(24, 1));
  solve(A, b, x, {.solver = "direct"});
  const Numbers exact = numbers_in(x);
  EXPECT_EQ(solver.solve(b, x).iterations(), 0);
  EXPECT_TRUE(same_bits(numbers_in(x), exact));
  fill(x, not_a_number);
  EXPECT_ERROR(solver.solve(b, x), InvalidArgument, "the guess x has an infinity or a NaN");
}

}  // namespace
}  // namespace krylith::test

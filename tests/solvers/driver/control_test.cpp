// Watching a solve, batching it, and using a solver more than once.

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include "krylith/krylith.hpp"
#include "support/errors.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

SCALAR_SOLVER_TEST(Batch, NeverChangesTheBits) {
  const System<T> system(exec, diffusion(5));
  options.preconditioner = "jacobi";
  options.restart = 5;
  options.history = true;
  for (const int limit : {4, 100}) {
    options.max_iterations = limit;
    options.batch = 1;
    const auto expected = system.zeros();
    const Result one_by_one = kl::solve(system.A, system.b, expected, options);
    for (const int batch : {0, 3, 256}) {
      options.batch = batch;
      const auto x = system.zeros();
      EXPECT_TRUE(same_course(kl::solve(system.A, system.b, x, options), one_by_one)) << batch;
      EXPECT_TRUE(same_bits(numbers_in(x), numbers_in(expected))) << batch;
    }
  }
}

SOLVER_TEST(Batch, CallableIsNotCalledAfterTheStop) {
  const System<double> system(exec, diffusion(7));
  int products = 0;
  const Operator<double> counted(exec, 49, 49, [&](const Dense<double>& x, Dense<double>& y) {
    ++products;
    system.A.apply(x, y);
  });
  options.rtol = 1e-4;
  const auto expected = system.zeros();
  const Result result = kl::solve(counted, system.b, expected, options);
  constexpr int true_residuals = 2;
  EXPECT_LE(products, (options.solver == "bicgstab" ? 2 : 1) * result.iterations() + true_residuals);

  options.batch = 64;
  const auto x = system.zeros();
  EXPECT_TRUE(same_course(kl::solve(counted, system.b, x, options), result));
  EXPECT_TRUE(same_bits(numbers_in(x), numbers_in(expected)));
}

SCALAR_SOLVER_TEST(GivenDiagonal, IsFoldedInLikeJacobi) {
  const System<T> system(exec, diffusion(5));
  options.preconditioner = "auto";
  const Operator<T> M = jacobi(system.A);
  const auto inverse = system.zeros();
  M.apply(Dense<T>::filled(exec, 25, 1), inverse);
  const Result expected = Solver<T>(system.A, M, options).solve(system.b, system.zeros());
  const Matrix given = diagonal(numbers_in(inverse));
  for (const auto& matrix : {Operator<T>(csr<T>(exec, given)), Operator<T>(csr<T, std::int64_t>(exec, given))}) {
    const Result result = Solver<T>(system.A, matrix, options).solve(system.b, system.zeros());
    EXPECT_TRUE(same_course(result, expected));
    EXPECT_EQ(result.runner(), expected.runner());
  }
}

EXECUTOR_TEST(GivenDiagonal, IsToldFromAPermutation) {
  const System<double> system(exec, from_rows({{0, 2, 0}, {0, 0, 4}, {8, 0, 0}}));
  const auto inverse = csr<double>(exec, from_rows({{0, 0, 0.125}, {0.5, 0, 0}, {0, 0.25, 0}}));
  EXPECT_EQ(Gmres<double>(system.A, inverse, {.rtol = 1e-8}).solve(system.b, system.zeros()).iterations(), 1);
}

SOLVER_TEST(History, FollowsTheTrueResidual) {
  const System<double> system(exec, diffusion(7));
  options.preconditioner = "jacobi";
  options.restart = 3;
  EXPECT_TRUE(kl::solve(system.A, system.b, system.zeros(), options).history().empty());

  options.history = true;
  const Result result = kl::solve(system.A, system.b, system.zeros(), options);
  const std::vector<double> history = result.history();
  ASSERT_EQ(std::ssize(history), result.iterations() + 1);
  EXPECT_EQ(history.front(), 1);
  EXPECT_EQ(history.back(), result.relative_residual());
  for (const int k : {1, 2, 3, 4}) {
    options.max_iterations = k;
    const auto x = system.zeros();
    kl::solve(system.A, system.b, x, options);
    EXPECT_NEAR(history[k], true_residual(system.A, system.b, x), 1e-14) << "after " << k;
  }
}

SOLVER_TEST(History, OutlastsTheLongestBatch, "cg") {
  Numbers squares;
  for (int k = 1; k <= 400; ++k) squares.emplace_back(k * k);
  const System<double> system(exec, diagonal(squares));
  options.history = true;
  options.batch = 200;
  options.max_iterations = 280;
  const std::vector<double> history = kl::solve(system.A, system.b, system.zeros(), options).history();
  ASSERT_EQ(history.size(), 281U);

  options.batch = 256;
  options.max_iterations = 270;
  const Result shorter = kl::solve(system.A, system.b, system.zeros(), options);
  EXPECT_TRUE(std::equal(history.begin(), history.begin() + 270, shorter.history().begin()));
  EXPECT_NEAR(history[270], shorter.relative_residual(), 1e-14);
}

SOLVER_TEST(Progress, IsReportedBetweenBatches) {
  const System<double> system(exec, diffusion(7));
  std::vector<Progress> reports;
  options.batch = 2;
  options.history = true;
  options.progress = [&](const Progress& progress) {
    reports.push_back(progress);
    return true;
  };
  const Result result = kl::solve(system.A, system.b, system.zeros(), options);
  EXPECT_TRUE(converged(result));
  ASSERT_GE(std::ssize(reports), (result.iterations() - 1) / 2);
  Progress last;
  for (const Progress& report : reports) {
    EXPECT_LE(report.iterations - last.iterations, 2);
    EXPECT_GE(report.iterations, last.iterations);
    EXPECT_GE(report.seconds, last.seconds);
    EXPECT_NEAR(report.relative_residual, result.history().at(report.iterations), 1e-14);
    last = report;
  }
}

SOLVER_TEST(Progress, CanCancelAndKeepTheWorkSoFar) {
  const System<double> system(exec, diffusion(7));
  SolveOptions limited = options;
  limited.max_iterations = 4;
  const auto expected = system.zeros();
  kl::solve(system.A, system.b, expected, limited);

  options.batch = 2;
  options.progress = [](const Progress& progress) { return progress.iterations < 4; };
  const auto x = system.zeros();
  const Result result = kl::solve(system.A, system.b, x, options);
  EXPECT_TRUE(ended(result, Status::cancelled));
  EXPECT_TRUE(honest(result, system.A, system.b, x));
  EXPECT_EQ(result.iterations(), 4);
  EXPECT_TRUE(same_bits(numbers_in(x), numbers_in(expected)));
}

SOLVER_TEST(Reuse, SurvivesAThrowingCallback) {
  const System<double> system(exec, diffusion(4));
  int calls_left = -1;
  const auto count_down = [&] {
    if (calls_left-- == 0) throw std::domain_error("mine");
    return true;
  };
  options.preconditioner = "auto";
  options.progress = [&](const Progress&) { return count_down(); };
  const Operator<double> M(exec, 16, 16, [&](const Dense<double>& r, Dense<double>& z) {
    count_down();
    kl::copy(r, z);
  });
  Solver<double> solver(system.A, M, options);
  const Result expected = solver.solve(system.b, system.zeros());
  for (const int calls : {0, 1, 2, 3}) {
    calls_left = calls;
    const auto x = system.zeros();
    EXPECT_ERROR(solver.solve(system.b, x), std::domain_error, "mine");
    EXPECT_TRUE(all_finite(numbers_in(x)));
    EXPECT_TRUE(same_course(solver.solve(system.b, system.zeros()), expected));
  }
}

SOLVER_TEST(Reuse, CarriesNothingOverFromAFailure) {
  System<double> system(exec, diffusion(4));
  const auto values = Dense<double>::view(exec, system.A.values().data(), system.A.nnz());
  const auto sound_values = values.clone();
  options.preconditioner = "jacobi";
  options.history = true;
  Solver<double> solver(system.A, options);
  const Result first = solver.solve(system.b, system.zeros());

  kl::fill(values, not_a_number);
  solver.refresh();
  EXPECT_TRUE(ended(solver.solve(system.b, system.zeros()), Status::non_finite));
  kl::copy(sound_values, values);
  solver.refresh();
  EXPECT_TRUE(same_course(solver.solve(system.b, system.zeros()), first));
}

SCALAR_SOLVER_TEST(Refresh, RenewsThePreconditionerButMayBeSkipped) {
  auto A = csr<T>(exec, diagonal({1, 1, 1}));
  const auto b = dense<T>(exec, {2, 8, 24});
  options.preconditioner = "auto";
  Solver<T> solver(A, jacobi(A), options);
  const auto iterations_to = [&](const Numbers& answer) {
    const auto x = Dense<T>::zeros(exec, 3);
    const Result result = solver.solve(b, x);
    EXPECT_TRUE(holds(x, answer, accuracy<T>));
    return result.iterations();
  };
  EXPECT_EQ(iterations_to({2, 8, 24}), 1);
  kl::copy(dense<T>(exec, {2, 4, 8}), Dense<T>::view(exec, A.values().data(), 3));
  EXPECT_EQ(iterations_to({1, 2, 3}), 3);
  solver.refresh();
  EXPECT_EQ(iterations_to({1, 2, 3}), 1);
}

EXECUTOR_TEST(Refresh, RenewsTheWarnings) {
  auto A = csr<double>(exec, from_rows({{1, 3}, {2, 1}}));
  Gmres<double> gmres(A, jacobi(A));
  const auto solve_with = [&](const Numbers& values) {
    kl::copy(dense<double>(exec, values), Dense<double>::view(exec, A.values().data(), 4));
    gmres.refresh();
    return gmres.solve(dense<double>(exec, {6, 4}), Dense<double>::zeros(exec, 2));
  };
  const Result zero_diagonal = solve_with({1, 3, 2, 0});
  EXPECT_EQ(solve_with({1, 3, 2, 1}).warnings().size(), 0U);
  ASSERT_EQ(zero_diagonal.warnings().size(), 1U) << "an earlier result keeps its own";
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "row 1", zero_diagonal.warnings().front());
}

SOLVER_TEST(Lifetime, SolverKeepsItsOperatorsAlive) {
  options.preconditioner = "auto";
  Solver<double> solver(csr<double>(exec, diagonal({1})), options);
  {
    const auto A = csr<double>(exec, small_symmetric());
    solver = Solver<double>(A, jacobi(A), options);
  }
  const auto x = Dense<double>::zeros(exec, 3);
  solver.refresh();
  const Result result = Solver<double>(std::move(solver)).solve(dense<double>(exec, {6, 10, 8}), x);
  EXPECT_TRUE(holds(x, {1, 2, 3}, accuracy<double>));
  EXPECT_EQ(result.preconditioner(), "jacobi") << "a result outlives its solver";
}

SOLVER_TEST(Threads, SeparateSolversMayShareAMatrix) {
  const Matrix matrix = diffusion(30);
  options.preconditioner = "jacobi";
  options.rtol = 1e-4;
  for (const Kernel kernel : {Kernel::automatic, Kernel::merge}) {
    const auto A = csr<double>(exec, matrix).with_kernel(kernel);
    const auto answer = [&](unsigned seed) {
      const auto x = Dense<double>::zeros(exec, A.cols());
      kl::solve(A, dense<double>(exec, fractions(A.rows(), seed)), x, options);
      return numbers_in(x);
    };
    std::array<Numbers, 3> answers;
    std::array<std::thread, 3> threads;
    for (unsigned k = 0; k < threads.size(); ++k) threads[k] = std::thread([&, k] { answers[k] = answer(k); });
    for (std::thread& thread : threads) thread.join();
    for (unsigned k = 0; k < threads.size(); ++k) EXPECT_TRUE(same_bits(answers[k], answer(k)));
  }
}

}  // namespace
}  // namespace krylith::test

// Systems with no solution, on which x drifts along the null space until it is huge.

#include <cstdint>
#include <vector>

#include "krylith/krylith.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

SOLVER_TEST(Inconsistent, NeverConvergesOnALuckyRounding) {
  // Near x = 1e16 (1, 1, 1), a product in plain double can round to exactly b.
  const auto A = csr<double>(exec, from_rows({{3, -2, -1}, {-2, 2, 0}, {-1, 0, 1}}));
  options.preconditioner = "jacobi";
  options.max_iterations = 20;
  Solver<double> solver(A, options);
  for (const double first : {1, 2, 3}) {
    for (const double last : {-1, 0, 2}) {
      const Result result = solver.solve(dense<double>(exec, {first, 2, last}), Dense<double>::zeros(exec, 3));
      EXPECT_FALSE(result.converged()) << result;
      EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "rounding", result.diagnosis());
    }
  }
}

EXECUTOR_TEST(TrueResidual, IsRecheckedWhereTwiceThePrecisionLosesIt) {
  // The factors lead to an x whose first row has terms of 3e13, and a residual of 2e-3 that double rounds away.
  const auto A = csr<float>(exec, from_rows({{-0x1p7, -0x1p22, -0x1p-5, 0},
                                             {0x1p17, 0, 0, 0},
                                             {0, -0x1p-12, 0, -0x1p21},
                                             {0x1p-14, -0x1p-22, 0, 0x1p6}}));
  for (const char* solver : {"auto", "direct"}) {
    const auto x = Dense<float>::zeros(exec, 4);
    const Result result = kl::solve(A, dense<float>(exec, {0, 2, 0, 2}), x, {.solver = solver, .rtol = 1e-5});
    const Numbers xs = numbers_in(x);
    const double first_row = std::abs((0x1p22 * xs[1] + 0x1p-5 * xs[2]) + 0x1p7 * xs[0]);  // the large terms first
    EXPECT_TRUE(ended(result, Status::stagnated));
    EXPECT_GE(result.relative_residual(), 0.99 * first_row / std::sqrt(8));
  }
}

SCALAR_TEST(TrueResidual, SurvivesCancellation) {
  // The first row's terms are big, 1, -big and many zeros, so in the working precision they add up to 0.
  const double big = is_single<T> ? 0x1p30 : 0x1p60;
  constexpr std::int64_t order = 5000;
  std::vector<Triplet<T>> entries;
  entries.reserve(order + 1);
  for (std::int64_t j = 0; j < order; ++j) entries.push_back({0, j, T(1)});
  Numbers guess(order);
  guess.front() = big;
  guess[1] = 1;
  guess.back() = -big;
  Numbers b(order);
  b[1] = 1;
  entries.push_back({1, 1, T(1)});

  const auto A = Csr<T>::from_triplets(exec, order, order, entries);
  for (const Kernel kernel : kernels()) {
    if (kernel == Kernel::cusparse && !exec.is_gpu()) continue;
    const Result result =
        kl::solve(A.with_kernel(kernel), dense<T>(exec, b), dense<T>(exec, guess), {.max_iterations = 0});
    EXPECT_EQ(result.relative_residual(), 1) << to_string(kernel);
  }
}

SOLVER_TEST(Inconsistent, CgAtALimitKeepsTheGuessOverARunawayIterate, "cg") {
  constexpr std::int64_t order = 100;
  std::vector<Triplet<double>> neumann;
  for (std::int64_t i = 0; i + 1 < order; ++i) {
    neumann.insert(neumann.end(), {{i, i, 1}, {i + 1, i + 1, 1}, {i, i + 1, -1}, {i + 1, i, -1}});
  }
  Numbers b(order);
  b.front() = 1;
  b.back() = -0.9;
  options.preconditioner = "jacobi";
  options.max_iterations = 300;
  const auto A = Csr<double>::from_triplets(exec, order, order, neumann);
  const Result result = kl::solve(A, dense<double>(exec, b), Dense<double>::zeros(exec, order), options);
  EXPECT_FALSE(result.converged());
  EXPECT_LE(result.relative_residual(), 1) << result;
}

}  // namespace
}  // namespace krylith::test

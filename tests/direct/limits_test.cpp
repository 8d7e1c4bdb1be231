// Memory, interruption and awkward patterns.

#include "direct/systems.hpp"
#include "support/errors.hpp"

namespace krylith::test {
namespace {

template <class T>
void expect_fallbacks(const Executor& exec, const Matrix& matrix) {
  const System<T> system(exec, matrix);
  std::vector<std::string> seen;
  for (double limit = 0.02;; limit /= 1.5) {
    std::optional<Direct<T>> solver;
    try {
      solver.emplace(system.A, SolveOptions{.rtol = 1e-13, .factor = {.memory_limit = limit}});
    } catch (const OutOfMemory& error) {
      EXPECT_PRED_FORMAT2(testing::IsSubstring, "GB in float", error.what());
      seen.emplace_back("refused");
      break;
    }
    const FactorSummary summary = solver->summary();
    const std::string where = summary.on_host ? "host" : summary.in_float ? "float" : "double";
    if (!seen.empty() && seen.back() == where) continue;
    seen.push_back(where);
    const Dense<T> x = system.zeros();
    EXPECT_TRUE(converged(solver->solve(system.b, x))) << where;
    EXPECT_TRUE(holds(x, system.answer, 1e-10)) << where;
    EXPECT_TRUE(inverts_both_ways(*solver, matrix, summary.in_float ? 1e-4 : 1e-11)) << where;
    if (summary.on_host) break;
    EXPECT_LE(static_cast<double>(summary.bytes), 1e9 * limit);
  }
  EXPECT_EQ(seen, (std::vector<std::string>{"double", "float", exec.is_gpu() ? "host" : "refused"}));
}

EXECUTOR_TEST(FactorMemory, GivesWayToFloatAndThenToTheHost) {
  expect_fallbacks<double>(exec, convection(20));
  expect_fallbacks<std::complex<double>>(exec, diffusion(20));
}

/// The factors of each hold few more entries than it does.
EXECUTOR_TEST(FactorMemory, StaysSmallForADenseRowAChainAndManyBlocks) {
  constexpr std::int64_t n = 20'000;
  Matrix blocks{.cols = n};
  for (std::int64_t i = 0; i < n; ++i) {
    for (const std::int64_t j : {i / 2 * 2, i / 2 * 2 + 1}) blocks.add(j, i == j ? 0 : i % 2 == 0 ? 1 : 2);
    blocks.end_row();
  }
  for (const Matrix& matrix : {with_one_long_row(n, 5), shifted_by(chain(std::vector<double>(n + 1, 1)), 1), blocks}) {
    const Direct<double> factors(csr<double>(exec, matrix));
    EXPECT_LE(factors.summary().entries, 3 * n);
    EXPECT_LE(factors.summary().bytes, n * 80 * 8);
    EXPECT_TRUE(inverts_both_ways(factors, matrix, 1e-9));
  }
}

TEST(FactorProgress, RisesAndCanCancel) {
  const System<double> system(Executor::cpu(1), from_gallery("diffusion7", 22));
  std::vector<double> shares;
  const auto watch = [&](const Progress& progress) {
    if (progress.factorised > 0) shares.push_back(progress.factorised);
    return progress.factorised < 0.5;
  };
  Direct<double> solver(system.A, {.progress = watch});
  ASSERT_GT(shares.size(), 3);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_GE(shares.back(), 0.5);
  EXPECT_LT(shares.back(), 0.9);
  EXPECT_TRUE(ended(solver.solve(system.b, system.zeros()), Status::cancelled));
}

EXECUTOR_TEST(FactorProgress, EndsAtTheTimeLimitInAConstructorToo) {
  const System<double> system(exec, diffusion(10));
  Direct<double> solver(system.A, {.time_limit = 0});
  EXPECT_ERROR(solver.summary(), InvalidArgument, "no factors");
  EXPECT_TRUE(ended(solver.solve(system.b, system.zeros()), Status::time_limit));
}

EXECUTOR_TEST(FactorProgress, CanCancelARefreshAndStartAgain) {
  const System<double> system(exec, diffusion(10));
  bool goes_on = true;
  Direct<double> solver(system.A, {.progress = [&](const Progress&) { return std::exchange(goes_on, true); }});
  goes_on = false;
  solver.refresh();
  EXPECT_TRUE(ended(solver.solve(system.b, system.zeros()), Status::cancelled));
  EXPECT_TRUE(converged(solver.solve(system.b, system.zeros())));
}

}  // namespace
}  // namespace krylith::test

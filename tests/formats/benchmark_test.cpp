#include <algorithm>
#include <sstream>

#include "krylith/krylith.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/matrices.hpp"
#include "support/typed_test.hpp"

// What a benchmark reports and catches. No test depends on how long anything takes.

namespace krylith::test {
namespace {

constexpr BenchmarkOptions briefly{.kernels = false, .formats = false};

EXECUTOR_TEST(Benchmark, CoversEveryFormatAndMarksTheAutomaticKernel) {
  const auto A = csr<float>(exec, convection(12));
  const Benchmark results = benchmark(A.with_kernel(Kernel::merge));
  EXPECT_TRUE(results.passed());
  EXPECT_EQ(results.timings[0].kernel, exec.is_gpu() ? "cusparse" : "eigen");
  for (const Format format : formats())
    EXPECT_GT(std::ranges::count(results.timings, to_string(format), &Benchmark::Timing::format), 0);
  for (const Benchmark::Timing& timing : results.timings) {
    EXPECT_DOUBLE_EQ(timing.speed_up * timing.microseconds, results.timings[0].microseconds);
  }
  ASSERT_EQ(std::ranges::count(results.timings, true, &Benchmark::Timing::automatic), 1);
  EXPECT_EQ(std::ranges::find(results.timings, true, &Benchmark::Timing::automatic)->kernel,
            exec == Executor::reference() ? "eigen" : to_string(A.kernel()));
}

SCALAR_TEST(Benchmark, CatchesWrongProducts) {
  Matrix matrix = convection(6);
  // However small a row is beside the others, it counts.
  for (std::int64_t k = 0; k < matrix.row_offsets[1]; ++k) matrix.values[k] *= 1e-20;
  const auto A = csr<T>(exec, matrix);
  matrix.values[1] *= 1.001;
  const Operator<T> adds(exec, 36, 36, [&](const Dense<T>& x, Dense<T>& y) { A.apply(1, x, 1, y); });
  const Benchmark results =
      benchmark(A, {{"right", as_callable<T>(A)}, {"adds", adds}, {"one entry off", csr<T>(exec, matrix)}}, briefly);

  EXPECT_FALSE(results.passed());
  EXPECT_EQ(results.timings.end()[-3].fault, "");
  EXPECT_NE(results.timings.end()[-2].fault, "");
  std::ostringstream table;
  table << results;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "one entry off is wrong: y[0] is", table.str());
}

EXECUTOR_TEST(Benchmark, CatchesALostPartOfALongRowOfFloats) {
  constexpr int n = 200'000;
  const auto row_of_ones = [&](int length) {
    std::vector<Triplet<float>> entries(length);
    for (int j = 0; j < length; ++j) entries[j] = {0, j, 1};
    return Csr<float>::from_triplets(exec, 1, n, entries);
  };
  const auto timings =
      benchmark(row_of_ones(n), {{"whole", row_of_ones(n)}, {"short", row_of_ones(n - n / 10)}}, briefly).timings;
  EXPECT_EQ(timings.end()[-2].fault, "");
  EXPECT_NE(timings.back().fault, "");
}

EXECUTOR_TEST(Benchmark, LeavesWhatIsNeverReadOutOfTheBandwidth) {
  const auto A = csr<double>(exec, diffusion(5));
  const Benchmark::Timing coo = benchmark(A, {{"list", to_coo(A)}}, briefly).timings.back();
  EXPECT_EQ(coo.bytes, A.bytes() + 4 * A.nnz());
  EXPECT_NEAR(coo.gigabytes_per_second * coo.microseconds * 1e3, static_cast<double>(A.bytes() + 2 * A.rows() * 8),
              1e-6);
}

EXECUTOR_TEST(Benchmark, CountsAContendersMemory) {
  const auto A = csr<double, std::int64_t>(exec, diffusion(5));
  const auto D = to_dia(A);
  const auto timings = benchmark(A, {{"a", D}, {"b", as_callable<double>(D)}, {"c", D, 123}}, briefly).timings;
  EXPECT_EQ(timings.end()[-3].bytes, D.bytes());
  EXPECT_EQ(timings.end()[-2].bytes, A.bytes());
  EXPECT_EQ(timings.back().bytes, 123);
  EXPECT_NEAR(timings.back().gigabytes_per_second * timings.back().microseconds * 1e3, 123 + 2 * 25 * 8, 1e-6);
}

EXECUTOR_TEST(Benchmark, TakesAnEmptyMatrix) {
  const Benchmark results = benchmark(csr<double>(exec, Matrix()), {}, briefly);
  EXPECT_TRUE(results.passed());
  EXPECT_EQ(results.skipped.size(), exec.is_gpu() ? 1 : 0) << "cuSPARSE doesn't take it";
  EXPECT_NE(results.timings.front().kernel, "cusparse");
}

EXECUTOR_TEST(Benchmark, RefusesAContenderThatDoesNotFit) {
  const auto A = csr<double>(exec, diffusion(2));
  EXPECT_ERROR(benchmark(A, {{"mine", csr<double>(exec, diffusion(3))}}), InvalidArgument, "mine is 9 x 9");
  EXPECT_ERROR(benchmark(A, {{"mine", A.to(other_than(exec))}}), InvalidArgument, "mine is on");
}

}  // namespace
}  // namespace krylith::test

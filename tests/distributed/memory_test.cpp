#include <optional>

#include "distributed/world.hpp"
#include "support/heap.hpp"

namespace krylith::test {
namespace {

EXECUTOR_TEST(SplitMemory, NoIterationAllocates) {
  if (exec == Executor::reference()) GTEST_SKIP() << "Eigen may";
  const SplitSystem<double> system(exec, from_gallery("diffusion5", 30));
  for (const char* method : {"cg", "gmres"}) {
    const auto requests_in = [&](int iterations) {
      Solver<double> solver(system.A, {.solver = method, .preconditioner = "jacobi", .max_iterations = iterations});
      solver.solve(system.b, system.x);
      fill(system.x, 0);
      const std::int64_t before = host_heap.requests;
      const Result result = solver.solve(system.b, system.x);
      const std::int64_t requests = host_heap.requests - before;
      EXPECT_EQ(result.iterations(), iterations);
      fill(system.x, 0);
      return requests;
    };
    // The texts of two results may differ by an allocation or two.
    EXPECT_LT(requests_in(25), requests_in(5) + 10) << method;
  }
}

/// Fails the last rank's first allocation, then its second, and so on. Returns how each run ended, alike on all ranks.
std::string endings_of(const std::function<Result()>& work) {
  std::string endings;
  bool has_struck = true;
  for (std::int64_t granted = 0; has_struck; ++granted) {
    std::optional<Result> result;
    // The memory budget reads its limits by the clock. If every run did that and failed in it, later faults would be
    // missed.
    Array<double>::uninitialized(Executor::cpu(1), 1 << 18);
    std::optional<HeapFault> fault;
    if (is_last_rank()) fault.emplace(host_heap, granted);
    try {
      result = work();
    } catch (const OutOfMemory&) {
      result.reset();
    }
    const double strikes = fault && fault->has_struck() ? 1 : 0;
    fault.reset();
    has_struck = mpi::sum(MPI_COMM_WORLD, strikes) > 0;
    const std::string ending = result ? testing::PrintToString(result->warnings()) + result->format() : "error";
    EXPECT_TRUE(same_on_all_ranks(ending)) << "when allocation " << granted << " failed";
    endings += ending;
  }
  return endings;
}

TEST(SplitMemory, TooLittleToPackOnOneRankIsAWarningOnAll) {
  const SplitSystem<double> system(Executor::cpu(1), from_gallery("poisson7", 32));
  const SolveOptions options{.solver = "cg", .preconditioner = "jacobi", .time_limit = 0};
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "too little memory for a packed copy",
                      endings_of([&] { return solve(system.A, system.b, system.x, options); }));
}

TEST(SplitMemory, TooLittleOnOneRankLeavesNoneWaiting) {
  const SplitSystem<double> system(Executor::cpu(1), diffusion(8));
  for (const char* preconditioner : {"auto", "chebyshev", "ilu0", "amg"}) {
    const SolveOptions options{.preconditioner = preconditioner, .max_iterations = 2, .history = true};
    const auto from_the_rows = [&] {
      fill(system.x, 0);
      return solve(mpi::Matrix<double>::from_rows(MPI_COMM_WORLD, system.rows), system.b, system.x, options);
    };
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "error", endings_of(from_the_rows));
  }
}

}  // namespace
}  // namespace krylith::test

// Work on the caller's stream, beside CUDA calls of the caller's own.

#include <cuda_runtime_api.h>

#include <atomic>
#include <chrono>
#include <future>
#include <utility>
#include <vector>

#include "core/memory/allocation_count.hpp"
#include "krylith/krylith.hpp"
#include "solvers/time_steps.hpp"
#include "support/errors.hpp"
#include "support/solver_test.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

/// Holds a stream up for as long as it lives. Whoever waits for that stream is let through after a long while, so
/// that the test fails and doesn't hang.
class Roadblock {
 public:
  explicit Roadblock(cudaStream_t stream) : stream_(stream) {
    EXPECT_EQ(cudaLaunchHostFunc(stream, wait, this), cudaSuccess);
  }

  ~Roadblock() {
    lifted_.set_value();
    EXPECT_EQ(cudaStreamSynchronize(stream_), cudaSuccess);
  }

  bool stands() const { return !gave_way_; }

 private:
  static void wait(void* roadblock) {
    auto& self = *static_cast<Roadblock*>(roadblock);
    self.gave_way_ = self.lifting_.wait_for(std::chrono::seconds(30)) == std::future_status::timeout;
  }

  cudaStream_t stream_;
  std::promise<void> lifted_;
  std::future<void> lifting_ = lifted_.get_future();
  std::atomic<bool> gave_way_ = false;
};

class CallersStream : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  }

  void TearDown() override {
    if (stream == nullptr) return;
    EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  }

  cudaStream_t stream = nullptr;
};

void check_time_steps(const Executor& exec, Kernel kernel, const SolveOptions& options, int count) {
  SCOPED_TRACE(to_string(kernel));
  TimeSteps steps(exec, kernel, options);
  // The first step also loads the kernels, which makes the driver synchronise the device.
  int converged_steps = steps.step();
  const auto allocations = detail::allocation_count().calls;
  {
    // This stops a device-wide synchronisation, and any work that strays onto the default stream.
    const Roadblock roadblock(cudaStreamLegacy);
    for (int step = 1; step < count; ++step) converged_steps += steps.step();
    EXPECT_TRUE(roadblock.stands());
  }
  EXPECT_EQ(detail::allocation_count().calls, allocations);
  EXPECT_EQ(converged_steps, count);
  EXPECT_TRUE(steps.has_the_answer());
}

TEST_F(CallersStream, TakesAHundredTimeStepsWithoutAllocatingOrWaitingForOtherStreams) {
  run_methods<double>(Executor::cuda(0, stream), {}, [](const Executor& exec, SolveOptions options) {
    check_time_steps(exec, Kernel::automatic, options, 100);
    check_time_steps(exec, Kernel::merge, options, 3);
    check_time_steps(exec, Kernel::cusparse, options, 3);
  });
}

TEST_F(CallersStream, ProductsOnlyEnqueue) {
  const auto exec = Executor::cuda(0, stream);
  const auto x = dense<double>(exec, {1, 2, 3});
  auto y = Dense<double>::zeros(exec, 3);
  const auto y_from_outside = Dense<double>::view(Executor::cuda(0), y.data(), 3);
  for (const auto& variant : every_variant<double>(exec, small_symmetric())) {
    SCOPED_TRACE(variant.name);
    variant.matrix.apply(x, y);
    kl::fill(y, 9);
    exec.synchronize();
    {
      const Roadblock roadblock(stream);
      variant.matrix.apply(x, y);
      EXPECT_TRUE(holds(y_from_outside, {9, 9, 9}));
      ASSERT_TRUE(roadblock.stands());
    }
    EXPECT_TRUE(holds(y_from_outside, {6, 10, 8}));
  }
}

TEST_F(CallersStream, MultigridCyclesOnlyEnqueue) {
  const auto exec = Executor::cuda(0, stream);
  const Amg<double> M = amg(gallery<double>("diffusion5", 40, exec));
  const auto r = Dense<double>::filled(exec, 1600, 1.0);
  auto z = Dense<double>::zeros(exec, 1600);
  const auto z_from_outside = Dense<double>::view(Executor::cuda(0), z.data(), 1600);
  M.apply(r, z);
  const Numbers expected = numbers_in(z);
  kl::fill(z, 9);
  exec.synchronize();
  {
    const Roadblock roadblock(stream);
    M.apply(r, z);
    EXPECT_TRUE(holds(z_from_outside, Numbers(1600, 9)));
    ASSERT_TRUE(roadblock.stands());
  }
  EXPECT_TRUE(holds(z_from_outside, expected));
}

TEST_F(CallersStream, AShortLivedHandleToItWaitsForNoOtherStream) {
  const auto exec = Executor::cuda(0, stream);
  const auto build = [&] { return csr<double>(Executor::cuda(0, stream), small_symmetric()).nnz(); };
  build();
  const Roadblock roadblock(cudaStreamLegacy);
  EXPECT_EQ(build(), 7);
  EXPECT_TRUE(roadblock.stands());
}

TEST_F(CallersStream, IsPartOfTheExecutorsIdentity) {
  const auto exec = Executor::cuda(0, stream);
  EXPECT_EQ(exec.stream(), stream);
  EXPECT_TRUE(exec == Executor::cuda(0, stream));
  EXPECT_FALSE(exec == Executor::cuda(0));

  const auto A = csr<double>(exec, small_symmetric());
  const auto x = dense<double>(Executor::cuda(0), {1, 2, 3});
  const auto y = Dense<double>::zeros(exec, 3);
  EXPECT_ERROR(A.apply(x, y), InvalidArgument, "stream");
  A.apply(x.to(exec), y);
  EXPECT_TRUE(holds(y, {6, 10, 8}));
}

TEST_F(CallersStream, MayBeDestroyedBeforeTheHandlesThatUsedIt) {
  {
    const System<double> system(Executor::cuda(0, stream), diffusion(3));
    Solver<double> solver(system.A.with_kernel(Kernel::cusparse));
    EXPECT_TRUE(converged(solver.solve(system.b, system.zeros())));
    EXPECT_GT(kl::norm(system.b), 0);
    ASSERT_EQ(cudaStreamDestroy(std::exchange(stream, nullptr)), cudaSuccess);
  }
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(CallersStream, SolvesInTheCallersOwnAllocations) {
  const auto exec = Executor::cuda(0, stream);
  const auto A = csr<double>(exec, small_symmetric());
  const auto b = dense<double>(exec, {6, 10, 8});
  constexpr std::size_t bytes = 3 * sizeof(double);
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, bytes), cudaSuccess);
  EXPECT_EQ(cudaMemsetAsync(memory, 0, bytes, stream), cudaSuccess);
  EXPECT_TRUE(converged(kl::solve(A, b, Dense<double>::view(exec, static_cast<double*>(memory), 3))));
  // This copy doesn't wait for the stream, so the answer must be there already.
  std::vector<double> x(3);
  EXPECT_EQ(cudaMemcpy(x.data(), memory, bytes, cudaMemcpyDefault), cudaSuccess);
  EXPECT_TRUE(match(widen(x), {1, 2, 3}, accuracy<double>));
  EXPECT_EQ(cudaFree(memory), cudaSuccess);
}

}  // namespace
}  // namespace krylith::test

// Each suite is a process of its own, with the GPUs that CMakeLists.txt gives it.

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <set>
#include <stdexcept>

#include "cuda_stand_in.hpp"
#include "krylith/krylith.hpp"
#include "support/errors.hpp"

namespace krylith::test {
namespace {

int current_gpu() {
  int device = -1;
  cudaGetDevice(&device);
  return device;
}

/// In a thread that has chosen no GPU.
class SecondGpu : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(stand_in::opened(), std::set{1});
    EXPECT_EQ(current_gpu(), 0);
  }

  const Executor exec = Executor::cuda(1);
  const Dense<double> x = Dense<double>::zeros(exec, 4);
  const Dense<double> y = Dense<double>::zeros(exec, 4);

  std::set<int> seen;
  const Operator<double> A{exec, 4, 4, [this](const Dense<double>&, Dense<double>&) { seen.insert(current_gpu()); }};
};

TEST_F(SecondGpu, IsCurrentInAnOperatorsFunction) {
  A.apply(x, y);
  EXPECT_EQ(seen, std::set{1});
}

TEST_F(SecondGpu, IsLeftWhenAFunctionThrows) {
  const Operator<double> failing(exec, 4, 4, [](const Dense<double>&, Dense<double>&) { throw std::range_error(""); });
  EXPECT_THROW(failing.apply(x, y), std::range_error);
}

// No iteration would come, since the kernels do nothing. But a set-up calls before each large allocation.
TEST_F(SecondGpu, IsCurrentInASetUpsCallback) {
  std::set<int> seen_by_progress;
  SolveOptions options{.solver = "cg", .preconditioner = "chebyshev"};
  options.progress = [&](const Progress&) {
    seen_by_progress.insert(current_gpu());
    return false;
  };
  const Operator<double> large(exec, 1 << 19, 1 << 19, [](const Dense<double>&, Dense<double>&) {});
  const Solver<double> solver(large, options);
  EXPECT_EQ(seen_by_progress, std::set{1});
}

TEST_F(SecondGpu, IsCurrentInTheCallbacksOfAComparison) {
  std::set<int> seen_by_progress;
  CompareOptions options;
  options.progress = [&](std::string_view, std::string_view, const Progress&) {
    seen_by_progress.insert(current_gpu());
    return false;
  };
  compare(A, y, options);
  EXPECT_EQ(seen_by_progress, std::set{1});
}

TEST_F(SecondGpu, GetsItsMemoryBackAtOnce) {
  const int held = stand_in::blocks_held();
  {
    const auto array = Array<double>::uninitialized(exec, 100);
    EXPECT_EQ(stand_in::blocks_held(), held + 1);
  }
  EXPECT_EQ(stand_in::blocks_held(), held);
}

TEST_F(SecondGpu, GetsAllBackWhenAStreamsLastHandleGoes) {
  const int held = stand_in::blocks_held();
  int stream = 0;
  norm(Dense<double>::zeros(Executor::cuda(1, reinterpret_cast<cudaStream_t>(&stream)), 100));
  EXPECT_EQ(stand_in::blocks_held(), held);
}

TEST(CallersGpu, IsCurrentAgainAfterwards) {
  cudaSetDevice(2);
  EXPECT_EQ(Dense<double>::from_vector(Executor::cuda(1), {3.0}).to_vector()[0], 3);
  EXPECT_EQ(current_gpu(), 2);
  EXPECT_EQ(stand_in::opened(), (std::set{1, 2}));
}

TEST(OldGpu, LeavesTheCpuWithANote) {
  EXPECT_EQ(Executor::best().name(), "cpu");
  EXPECT_EQ(Executor::gpu_count(), 0);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "compute capability is 6.1", Executor::note_on_best());
  EXPECT_ERROR(Executor::cuda(), InvalidArgument, "has no code for cuda:0");
  EXPECT_TRUE(stand_in::opened().empty());
}

TEST(GpuWithNoImage, LeavesTheCpuWithANote) {
  EXPECT_EQ(Executor::best().name(), "cpu");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "-DCMAKE_CUDA_ARCHITECTURES=991", Executor::note_on_best());
  EXPECT_ERROR(Executor::cuda(), InvalidArgument, "has no code for cuda:0");
}

TEST(MixedGpus, TheFirstWithCodeIsBest) {
  EXPECT_EQ(Executor::gpu_count(), 3);
  EXPECT_EQ(Executor::best().name(), "cuda:1");
  EXPECT_EQ(Executor::note_on_best(), "");
  EXPECT_EQ(stand_in::opened(), std::set{1});
}

}  // namespace
}  // namespace krylith::test

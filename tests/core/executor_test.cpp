#include "krylith/executor.hpp"

#include <string>

#include "krylith/error.hpp"
#include "support/errors.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

TEST(Executor, CpuDescribesItself) {
  const auto exec = Executor::cpu(3);
  EXPECT_EQ(exec.name(), "cpu");
  EXPECT_FALSE(exec.is_gpu());
  EXPECT_EQ(exec.device(), -1);
  EXPECT_EQ(exec.stream(), nullptr);
  EXPECT_EQ(exec.threads(), 3);
  EXPECT_GE(Executor::cpu().threads(), 1);
}

TEST(Executor, ReferenceIsOneHostThread) {
  const auto exec = Executor::reference();
  EXPECT_EQ(exec.name(), "reference");
  EXPECT_FALSE(exec.is_gpu());
  EXPECT_EQ(exec.threads(), 1);
}

TEST(Executor, CudaDescribesItself) {
  SKIP_WITHOUT_GPU();
  const auto exec = Executor::cuda(0);
  EXPECT_EQ(exec.name(), "cuda:0");
  EXPECT_TRUE(exec.is_gpu());
  EXPECT_EQ(exec.device(), 0);
  EXPECT_EQ(exec.stream(), nullptr);
  EXPECT_EQ(exec.threads(), 1);
  EXPECT_TRUE(exec == Executor::cuda());
  EXPECT_FALSE(exec == Executor::cpu());
}

TEST(Executor, EqualityIgnoresTheThreadCount) {
  EXPECT_TRUE(Executor::cpu(1) == Executor::cpu(4));
  EXPECT_TRUE(Executor::reference() == Executor::reference());
  EXPECT_FALSE(Executor::cpu(1) == Executor::reference());
}

TEST(Executor, BestIsTheFirstGpuIfThereIsOne) {
  EXPECT_EQ(Executor::best().name(), Executor::gpu_count() > 0 ? "cuda:0" : "cpu");
}

TEST(Executor, RefusesAGpuThatIsNotThere) {
  const int missing = Executor::gpu_count();
  EXPECT_ERROR(Executor::cuda(missing), InvalidArgument, "cuda:" + std::to_string(missing));
  EXPECT_ERROR(Executor::cuda(-1), InvalidArgument, "cuda:-1");
}

TEST(Executor, RefusesAnImpossibleThreadCount) {
  EXPECT_ERROR(Executor::cpu(-2), InvalidArgument, "-2");
  EXPECT_ERROR(Executor::cpu(1'000'000), InvalidArgument, "1000000");
}

}  // namespace
}  // namespace krylith::test

// The real runtime must follow the driver's contexts as tests/core/stand_in assumes. One GPU is enough to show that.

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <thread>

#include "core/cuda/devices.hpp"
#include "krylith/dense.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

bool has_context() {
  void* context = nullptr;
  reinterpret_cast<int (*)(void**)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxGetCurrent"))(&context);
  return context != nullptr;
}

TEST(Context, IsEnteredAndLeftWithoutATrace) {
  SKIP_WITHOUT_GPU();
  std::thread([] {
    EXPECT_FALSE(has_context());
    const int last = Executor::gpu_count() - 1;
    detail::cuda::enter_device(last);
    EXPECT_TRUE(has_context());
    EXPECT_EQ(detail::cuda::current_device(), last);
    EXPECT_EQ(norm(Dense<double>::filled(Executor::cuda(last), 4, 1.5)), 3);
    detail::cuda::leave_device();
    EXPECT_EQ(detail::cuda::current_device(), 0);
    EXPECT_FALSE(has_context());
  }).join();
}

}  // namespace
}  // namespace krylith::test

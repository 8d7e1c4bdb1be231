#include <cuda_runtime_api.h>
#include <krylith.h>

#include <chrono>
#include <thread>

#include "krylith/krylith.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

TEST(COnStream, SolvesAfterTheCallersWork) {
  SKIP_WITHOUT_GPU();
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  const System<double> system(Executor::cuda(), diffusion(20));
  auto first = system.zeros();
  auto b = system.zeros();
  auto x = system.zeros();
  Executor::cuda().synchronize();
  const krylith_csr A{400,
                      400,
                      system.A.row_offsets().data(),
                      system.A.columns().data(),
                      system.A.values().data(),
                      KRYLITH_DOUBLE,
                      KRYLITH_INT32,
                      0,
                      KRYLITH_CUDA,
                      0,
                      0,
                      stream};
  krylith_solver* solver = nullptr;
  ASSERT_EQ(krylith_create(&solver, &A, nullptr), KRYLITH_OK) << krylith_message();
  EXPECT_EQ(krylith_solve(solver, system.b.data(), first.data()), KRYLITH_OK);  // which loads the kernels

  // On any other stream, the solve would find b still 0.
  const auto delay = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(200)); };
  ASSERT_EQ(cudaLaunchHostFunc(stream, delay, nullptr), cudaSuccess);
  ASSERT_EQ(cudaMemcpyAsync(b.data(), system.b.data(), 400 * sizeof(double), cudaMemcpyDefault, stream), cudaSuccess);
  EXPECT_EQ(krylith_solve(solver, b.data(), x.data()), KRYLITH_OK);
  EXPECT_LE(true_residual(system.A, system.b, x), 1e-8);
  krylith_destroy(solver);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

}  // namespace
}  // namespace krylith::test

#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>

#include "krylith/detail/device_scope.hpp"
#include "krylith/error.hpp"
#include "krylith/semiring/gpu_lists.cuh"
#include "krylith/semiring/gpu_pieces.cuh"

namespace krylith::detail::semiring {
namespace gpu {

#define KRYLITH_STANDS_FOR(name, expression)                       \
  if constexpr (is_a<Op, std::name> && requires { expression; }) { \
    static_cast<void>(expression);                                 \
  }

/// nvcc doesn't check what constexpr code calls, and std::plus is such code: it drops a host operator from a kernel
/// without a word. Called directly, as here, that operator is a compile error. This kernel is never launched.
template <class Op, class A, class B>
__global__ void operator_must_exist_on_the_device([[maybe_unused]] Op op, [[maybe_unused]] A a, [[maybe_unused]] B b) {
  static_assert(std::is_class_v<Op>, "a GPU needs a function object, not a pointer");
  if constexpr (!std::is_same_v<Op, None>) static_cast<void>(op(a, b));
  if constexpr (std::is_same_v<Op, minimum> || std::is_same_v<Op, maximum>) static_cast<void>(a < b);
  KRYLITH_STANDS_FOR(plus, a + b)
  KRYLITH_STANDS_FOR(minus, a - b)
  KRYLITH_STANDS_FOR(multiplies, a * b)
  KRYLITH_STANDS_FOR(divides, a / b)
  KRYLITH_STANDS_FOR(modulus, a % b)
  KRYLITH_STANDS_FOR(bit_xor, a ^ b)
  KRYLITH_STANDS_FOR(bit_or, a | b)
  KRYLITH_STANDS_FOR(bit_and, a & b)
  KRYLITH_STANDS_FOR(logical_or, a || b)
  KRYLITH_STANDS_FOR(logical_and, a && b)
  KRYLITH_STANDS_FOR(equal_to, a == b)
  KRYLITH_STANDS_FOR(not_equal_to, a != b)
  KRYLITH_STANDS_FOR(less, a < b)
  KRYLITH_STANDS_FOR(less_equal, a <= b)
  KRYLITH_STANDS_FOR(greater, a > b)
  KRYLITH_STANDS_FOR(greater_equal, a >= b)
}

#undef KRYLITH_STANDS_FOR

template <class Op, class A, class B>
void require_callable() {
  using Words = ByWord<B, Op>;
  if constexpr (std::is_same_v<typename Words::Op, Op>) {
    [[maybe_unused]] const auto kernel = &operator_must_exist_on_the_device<Op, A, B>;
  } else {
    require_callable<typename Words::Op, typename Words::Word, typename Words::Word>();
  }
}

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw DeviceError(std::string("CUDA failed in a pattern's product: ") + cudaGetErrorString(status));
}

inline int attribute(const Executor& exec, cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, exec.device()));
  return value;
}

struct Grid {
  std::int64_t blocks;
  int threads;
  int shared_bytes = 0;
};

template <class... Parameters>
void launch(const Executor& exec, Grid grid, void (*kernel)(Parameters...),
            std::type_identity_t<Parameters>... arguments) {
  if (grid.blocks == 0) return;
  // This is compiled in the user's build, where a null stream may mean the calling thread's own.
  cudaStream_t stream = exec.stream() == nullptr ? cudaStreamLegacy : exec.stream();
  const cudaLaunchConfig_t config{dim3(static_cast<unsigned>(grid.blocks)),
                                  dim3(grid.threads),
                                  static_cast<std::size_t>(grid.shared_bytes),
                                  stream,
                                  nullptr,
                                  0};
  check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

template <class Lane, class Body>
__global__ void for_each_part(const __grid_constant__ typename Lane::Whole operands, std::int64_t size, Body body) {
  const std::int64_t thread = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (thread / Lane::parts < size) body(Lane(operands, static_cast<int>(thread % Lane::parts)), thread / Lane::parts);
}

}  // namespace gpu

template <class Algebra>
class GpuKernels {
  using T = Algebra::Element;
  using Team = Lane<Algebra, gpu::team_size<Algebra>()>;
  static constexpr int lists_in_block = gpu::list_threads<Team> / Team::parts;
  static constexpr int slot_bytes = gpu::list_threads<Team> * sizeof(typename Team::Part);

 public:
  static Geometry prepare(const Executor& exec) {
    gpu::require_callable<decltype(Algebra::add), T, T>();
    gpu::require_callable<decltype(Algebra::multiply), typename Algebra::Value, T>();
    // The rest of the shared memory stays first-level cache, which bounds the reads in flight.
    const int room = gpu::attribute(exec, cudaDevAttrMaxSharedMemoryPerBlockOptin) / 7 * 5;
    const int slots = std::max(room / slot_bytes, 1);
    const DeviceScope scope(exec.device());
    allow_slots(gpu::gather_lists<Team>, slots);
    if constexpr (Algebra::can_scatter) allow_slots(gpu::scatter_lists<Team>, slots);
    return {.element_bytes = sizeof(T),
            .alignment = Algebra::alignment,
            .piece_length = gpu::piece_length<Team>,
            .most_lists = gpu::attribute(exec, cudaDevAttrMultiProcessorCount) * lists_in_block,
            .most_slots = slots,
            .least_steps = 64};
  }

  GpuKernels(const Executor& exec, const Operands<Algebra>& operands) : exec_(exec), operands_(operands) {}

  template <class Body>
  void for_each(std::int64_t size, const Body& body) const {
    constexpr int threads = 256;
    gpu::launch(exec_, {(size * Team::parts + threads - 1) / threads, threads}, gpu::for_each_part<Team, Body>,
                operands_, size, body);
  }

  void gather(const Pieces& A) const { launch(gpu::gather_pieces<Team>, A); }
  void scatter(const Pieces& A) const { launch(gpu::scatter_pieces<Team>, A); }
  void gather(const Lists& A) const { launch(gpu::gather_lists<Team>, A); }
  void scatter(const Lists& A) const { launch(gpu::scatter_lists<Team>, A); }

 private:
  template <class Kernel>
  static void allow_slots(Kernel* kernel, int slots) {
    gpu::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, slots * slot_bytes));
  }

  template <class Kernel>
  void launch(Kernel* kernel, const Pieces& A) const {
    gpu::launch(exec_, {A.count, gpu::piece_threads}, kernel, operands_, A);
  }

  /// A launch for each wave sets its lists off together.
  template <class Kernel>
  void launch(Kernel* kernel, const Lists& A) const {
    const gpu::Grid grid{(A.per_wave + lists_in_block - 1) / lists_in_block, gpu::list_threads<Team>,
                         A.slots * slot_bytes};
    for (std::int64_t wave = 0; wave < A.waves; ++wave) gpu::launch(exec_, grid, kernel, operands_, A, wave);
  }

  const Executor& exec_;
  Operands<Algebra> operands_;
};

}  // namespace krylith::detail::semiring

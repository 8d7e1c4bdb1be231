#pragma once

// What code that is compiled for both the host and the device needs.

#ifdef __CUDACC__
#define KRYLITH_PORTABLE __host__ __device__ __forceinline__
#else
#define KRYLITH_PORTABLE inline __attribute__((always_inline))
#endif

// Marks a template that calls host functions when given a host runner, and device functions when given a device one.
#ifdef __NVCC__
#define KRYLITH_ANY_RUNNER _Pragma("nv_exec_check_disable")
#else
#define KRYLITH_ANY_RUNNER
#endif

/// Before a loop whose loads a GPU should have in flight together.
#ifdef __CUDA_ARCH__
#define KRYLITH_UNROLL_FOUR _Pragma("unroll 4")
#else
#define KRYLITH_UNROLL_FOUR
#endif

namespace krylith::detail {

inline constexpr bool has_cuda = KRYLITH_HAS_CUDA;

/// Calls body(k) for each k below `count`, which is at most Limit. A GPU gets constant indices, which keep an array in
/// registers, and no early exit, which would hold back its loads.
template <int Limit, class Body>
KRYLITH_PORTABLE void for_each_below(int count, const Body& body) {
#ifdef __CUDA_ARCH__
#pragma unroll
  for (int k = 0; k < Limit; ++k) {
    if (k < count) body(k);
  }
#else
  for (int k = 0; k < count; ++k) body(k);
#endif
}

template <class N>
constexpr N ceil_div(N count, N size) {
  return count / size + (count % size == 0 ? 0 : 1);
}

}  // namespace krylith::detail

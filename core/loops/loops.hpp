#pragma once

#include <cstdint>

#include "core/cpu/chunks.hpp"
#include "core/numbers/sums.hpp"

// Loops that run on any executor. A body is a trivially copyable struct with a portable call operator, and one line in
// a .cu file compiles it for the GPU (core/cuda/loops.cuh).

namespace krylith::detail {

namespace cuda {
template <class Body>
void for_each(const Executor& exec, std::int64_t size, const Body& body);

template <class Body>
Body::Sums reduce(const Executor& exec, std::int64_t size, const Body& body);

template <class Body>
void reduce_into(const Executor& exec, std::int64_t size, const Body& body, typename Body::Sums* total);
}  // namespace cuda

namespace cpu {
template <class Body>
void for_each(const Executor& exec, std::int64_t size, const Body& body) {
  reduce<NoSums>(exec, size, [body](std::int64_t i, NoSums& /*sums*/) { body(i); });
}
}  // namespace cpu

/// Enqueues body(i) for each i in [0, size).
template <class Body>
void for_each(const Executor& exec, std::int64_t size, const Body& body) {
  if constexpr (has_cuda) {
    if (exec.is_gpu()) return cuda::for_each(exec, size, body);
  }
  cpu::for_each(exec, size, body);
}

/// Calls body(i, sums) for each i in [0, size), and waits for the total of the sums. The order of additions is fixed.
template <class Body>
Body::Sums reduce(const Executor& exec, std::int64_t size, const Body& body) {
  if constexpr (has_cuda) {
    if (exec.is_gpu()) return cuda::reduce(exec, size, body);
  }
  return cpu::reduce<typename Body::Sums>(exec, size, body);
}

/// The same without waiting: `total` is in the executor's memory.
template <class Body>
void reduce_into(const Executor& exec, std::int64_t size, const Body& body, typename Body::Sums* total) {
  if constexpr (has_cuda) {
    if (exec.is_gpu()) return cuda::reduce_into(exec, size, body, total);
  }
  *total = cpu::reduce<typename Body::Sums>(exec, size, body);
}

}  // namespace krylith::detail

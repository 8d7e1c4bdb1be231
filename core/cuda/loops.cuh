#pragma once

#include <cstddef>

#include "core/cuda/reduction.cuh"
#include "core/loops/loops.hpp"
#include "krylith/error.hpp"

// The GPU's side of core/loops/loops.hpp.

namespace krylith::detail::cuda {

/// Where one reduction at a time keeps its sums.
class ReductionScratch {
 public:
  static constexpr std::size_t slot_size = 192;

  explicit ReductionScratch(Gpu& gpu) : gpu_(gpu), slots_(static_cast<std::byte*>(gpu.allocate(size))) {
    if (slots_ == nullptr) throw OutOfMemory("out of memory on " + gpu.identity().name);
    check(cudaMemsetAsync(slots_, 0, size, gpu.identity().stream), "clearing memory");
  }
  ReductionScratch(const ReductionScratch&) = delete;
  ReductionScratch& operator=(const ReductionScratch&) = delete;
  ~ReductionScratch() { gpu_.release(slots_); }

  unsigned* arrivals() const { return reinterpret_cast<unsigned*>(slots_); }
  void* total() const { return slots_ + slot_size; }
  void* partials() const { return slots_ + 2 * slot_size; }

 private:
  static constexpr std::size_t size = (2 + max_blocks) * slot_size;

  Gpu& gpu_;
  std::byte* slots_;
};

template <class Body>
__global__ void __launch_bounds__(block_size) for_each_kernel(std::int64_t size, Body body) {
  await_earlier_kernels();
  for (std::int64_t i = thread_index(); i < size; i += thread_count()) body(i);
}

template <class Body, class Sums>
__global__ void __launch_bounds__(block_size)
    reduce_kernel(std::int64_t size, Body body, Sums* partials, unsigned* arrivals, Sums* total) {
  await_earlier_kernels();
  Sums sums{};
  for (std::int64_t i = thread_index(); i < size; i += thread_count()) body(i, sums);
  if (sum_grid(sums, partials, arrivals) && threadIdx.x == 0) *total = sums;
}

template <class Body>
void for_each(const Executor& exec, std::int64_t size, const Body& body) {
  if (size > 0)
    launch(exec, {.blocks = dim3(blocks_for(size)), .starts_early = true}, for_each_kernel<Body>, size, body);
}

/// Each thread of such a body streams through a row of its own. With a full multiprocessor their lines would evict one
/// another from the first cache, and long rows would take five times as long.
template <class Body>
concept walks_rows = Body::walks_rows;

template <class Body, class Sums>
void launch_reduction(const Executor& exec, std::int64_t size, const Body& body, const ReductionScratch& scratch,
                      Sums* total) {
  static_assert(sizeof(Sums) <= ReductionScratch::slot_size);
  const auto kernel = reduce_kernel<Body, Sums>;
  int blocks = resident_blocks_for(exec, kernel, size);
  if constexpr (walks_rows<Body>) blocks = std::min(blocks, 4 * gpu(exec).multiprocessors());
  launch(exec, {.blocks = dim3(blocks), .starts_early = true}, kernel, size, body,
         static_cast<Sums*>(scratch.partials()), scratch.arrivals(), total);
}

template <class Body>
void reduce_into(const Executor& exec, std::int64_t size, const Body& body, typename Body::Sums* total) {
  gpu(exec).with<ReductionScratch>(
      [&](const ReductionScratch& scratch) { launch_reduction(exec, size, body, scratch, total); });
}

template <class Body>
Body::Sums reduce(const Executor& exec, std::int64_t size, const Body& body) {
  using Sums = Body::Sums;
  Sums total{};
  gpu(exec).with<ReductionScratch>([&](const ReductionScratch& scratch) {
    launch_reduction(exec, size, body, scratch, static_cast<Sums*>(scratch.total()));
    gpu(exec).copy(scratch.total(), &total, sizeof(Sums));
    exec.synchronize();
  });
  return total;
}

}  // namespace krylith::detail::cuda

// These compile a body for the GPU, inside namespace krylith::detail.
#define KRYLITH_COMPILE_FOR_EACH(...) template void cuda::for_each(const Executor&, std::int64_t, const __VA_ARGS__&);
#define KRYLITH_COMPILE_REDUCE(...) \
  template __VA_ARGS__::Sums cuda::reduce(const Executor&, std::int64_t, const __VA_ARGS__&);
#define KRYLITH_COMPILE_REDUCE_INTO(...) \
  template void cuda::reduce_into(const Executor&, std::int64_t, const __VA_ARGS__&, __VA_ARGS__::Sums*);

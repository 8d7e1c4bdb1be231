// CUB is slow to compile, so this is the one file that includes it.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "core/cuda/loops.cuh"
#include "core/instantiate.hpp"
#include "core/loops/indices.hpp"

namespace krylith::detail::cuda {
namespace {

template <class I>
struct Enumerate {
  I* indices;

  constexpr void operator()(std::int64_t k) const { indices[k] = static_cast<I>(k); }
};

/// Calls run(scratch, bytes) as CUB wants: once to learn the bytes, and once to work.
template <class Run>
void with_scratch(const Executor& exec, std::string_view activity, const Run& run) {
  const DeviceScope scope(exec.device());
  std::size_t bytes = 0;
  check(run(nullptr, bytes), activity);
  auto scratch = Array<std::byte>::uninitialized(exec, static_cast<std::int64_t>(bytes));
  check(run(scratch.data(), bytes), activity);
}

}  // namespace

template <class I>
void prefix_sums(const Array<I>& counts, I* sums) {
  const Executor& exec = counts.executor();
  cuda::for_each(exec, 1, Enumerate<I>{sums});
  with_scratch(exec, "summing counts", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, counts.data(), sums + 1, counts.size(), exec.stream());
  });
}

template <class I>
void stable_sort(const Array<I>& keys, int bits, Sorted<I>& sorted) {
  const Executor& exec = keys.executor();
  auto places = Array<I>::uninitialized(exec, keys.size());
  cuda::for_each(exec, keys.size(), Enumerate<I>{places.data()});
  with_scratch(exec, "sorting", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data(), sorted.keys.data(), places.data(),
                                           sorted.order.data(), static_cast<I>(keys.size()), 0, bits, exec.stream());
  });
}

#define KRYLITH_INSTANTIATE(I)                    \
  template void prefix_sums(const Array<I>&, I*); \
  template void stable_sort(const Array<I>&, int, Sorted<I>&);
KRYLITH_FOR_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cuda

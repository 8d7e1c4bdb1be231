#include "core/loops/indices.hpp"

#include <algorithm>
#include <bit>

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "core/portable.hpp"

namespace krylith::detail {

template <Index I>
Array<I> prefix_sums(const Array<I>& counts) {
  const Executor& exec = counts.executor();
  if (counts.size() == 0) return Array<I>::from_vector(exec, {0});
  auto sums = Array<I>::uninitialized(exec, counts.size() + 1);
  if constexpr (has_cuda) {
    if (exec.is_gpu()) cuda::prefix_sums(counts, sums.data());
  }
  if (!exec.is_gpu()) cpu::prefix_sums(counts, sums.data());
  return sums;
}

template <Index I>
Sorted<I> stable_sort(const Array<I>& keys, std::int64_t limit) {
  const Executor& exec = keys.executor();
  Sorted<I> sorted{Array<I>::uninitialized(exec, keys.size()), Array<I>::uninitialized(exec, keys.size())};
  if (keys.size() == 0) return sorted;
  const int bits = static_cast<int>(std::bit_width<std::uint64_t>(std::max<std::int64_t>(limit - 1, 1)));
  if constexpr (has_cuda) {
    if (exec.is_gpu()) cuda::stable_sort(keys, bits, sorted);
  }
  if (!exec.is_gpu()) with_host_memory("sorting", [&] { cpu::stable_sort(keys, bits, sorted); });
  return sorted;
}

#define KRYLITH_INSTANTIATE(I)                    \
  template Array<I> prefix_sums(const Array<I>&); \
  template Sorted<I> stable_sort(const Array<I>&, std::int64_t);
KRYLITH_FOR_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <variant>
#include <vector>

#include "core/portable.hpp"
#include "krylith/array.hpp"

// Work on arrays of indices, on the executor where they are.

namespace krylith::detail {

/// Waits for the executor.
template <std::integral I>
I element(const Array<I>& array, std::int64_t index) {
  return array.slice(index, 1).to_vector()[0];
}

template <std::integral I>
I last(const Array<I>& array) {
  return element(array, array.size() - 1);
}

template <class... I>
std::int64_t bytes_in(const std::vector<std::variant<Array<I>...>>& arrays) {
  const auto bytes = []<class J>(const Array<J>& array) { return array.size() * std::int64_t{sizeof(J)}; };
  std::int64_t total = 0;
  for (const auto& array : arrays) total += std::visit(bytes, array);
  return total;
}

/// keys[k] is what was at order[k].
template <Index I>
struct Sorted {
  Array<I> keys;
  Array<I> order;
};

// Each device's own. The outputs are allocated, and the inputs aren't empty.

namespace cpu {
template <class I>
void prefix_sums(const Array<I>& counts, I* sums);

template <class I>
void stable_sort(const Array<I>& keys, int bits, Sorted<I>& sorted);
}  // namespace cpu

namespace cuda {
template <class I>
void prefix_sums(const Array<I>& counts, I* sums);

template <class I>
void stable_sort(const Array<I>& keys, int bits, Sorted<I>& sorted);
}  // namespace cuda

/// One element longer than `counts`: 0, then each running total. The whole must fit I.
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

/// Of keys in [0, limit). Equal ones keep their order.
template <Index I>
Sorted<I> stable_sort(const Array<I>& keys, std::int64_t limit) {
  const Executor& exec = keys.executor();
  Sorted<I> sorted{Array<I>::uninitialized(exec, keys.size()), Array<I>::uninitialized(exec, keys.size())};
  if (keys.size() == 0) return sorted;
  const int bits = static_cast<int>(std::bit_width<std::uint64_t>(std::max<std::int64_t>(limit - 1, 1)));
  if constexpr (has_cuda) {
    if (exec.is_gpu()) cuda::stable_sort(keys, bits, sorted);
  }
  if (!exec.is_gpu()) cpu::stable_sort(keys, bits, sorted);
  return sorted;
}

/// The first place in the sorted range [begin, end) that holds `value` or more.
template <class N, class I>
constexpr N lower_bound(const I* sorted, N begin, N end, std::int64_t value) {
  while (begin < end) {
    const N middle = begin + (end - begin) / 2;
    if (sorted[middle] < value) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace krylith::detail

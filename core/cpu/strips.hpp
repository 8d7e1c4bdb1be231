#pragma once

#include <array>

#include "core/numbers/number.hpp"

// A step that combines many vectors would take a CPU through all of them for each row. On strips of rows it takes one
// vector at a time, in vector instructions, and finds a strip in the cache when it comes back to it.

namespace krylith::detail::cpu {

/// A page of each vector.
template <class T>
inline constexpr int strip_length = 4096 / sizeof(T);

/// y += c x.
template <class T>
void add_multiple(T c, const T* __restrict x, T* __restrict y, int count) {
  for (int i = 0; i < count; ++i) y[i] += c * x[i];
}

/// x^H y, in fixed lanes. The memory would be idle, so it asks for the next strip of x.
template <class T>
Wide<T> inner_product(const T* x, const T* y, int count) {
  constexpr int line = 64 / sizeof(T);
  constexpr int lanes = is_complex<T> ? 8 : 16;
  std::array<Wide<T>, lanes> sums{};
  int i = 0;
  for (; i + lanes <= count; i += lanes) {
    for (int k = 0; k < lanes; k += line) __builtin_prefetch(x + i + k + strip_length<T>, 0, 2);
    for (int k = 0; k < lanes; ++k) sums[k] += inner(x[i + k], y[i + k]);
  }
  for (int width = lanes / 2; width > 0; width /= 2) {
    for (int k = 0; k < width; ++k) sums[k] += sums[k + width];
  }
  for (; i < count; ++i) sums[0] += inner(x[i], y[i]);
  return sums[0];
}

}  // namespace krylith::detail::cpu

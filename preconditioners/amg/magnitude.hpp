#pragma once

#include <algorithm>
#include <bit>

#include "core/memory/strided.hpp"

// Scaling by powers of two, without the library calls that would slow a loop.

namespace krylith::detail::multigrid {

/// 2^e, for an e that gives a normal number.
KRYLITH_PORTABLE double power_of_two(int e) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(e + 1023) << 52U);
}

/// The e with 2^e <= |x| < 2^(e + 1): -1023 for zero, and 1024 if x isn't finite.
KRYLITH_PORTABLE int exponent_of(double x) {
  return static_cast<int>(std::bit_cast<std::uint64_t>(x) >> 52U & 0x7ffU) - 1023;
}

/// The exponent of a vector's largest entry, kept where its inverse is a normal number too.
struct Magnitude {
  int exponent = -1022;

  constexpr void operator+=(Magnitude other) { exponent = std::max(exponent, std::min(other.exponent, 1022)); }
};

template <class T>
struct MeasureInput {
  using Sums = Magnitude;
  Column<const T> x;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    sums += {std::max(exponent_of(real(x[i])), exponent_of(imag(x[i])))};
  }
};

}  // namespace krylith::detail::multigrid

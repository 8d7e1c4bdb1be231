#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "krylith/semiring/share.hpp"

// Where an operation acts word by word, a team of neighbouring threads shares each element. Their reads of x then make
// one request for whole sectors, and each has registers to spare for several of them at once.

namespace krylith::detail::semiring::gpu {

/// The most threads, up to 16, among which an element's words divide evenly.
template <class Algebra>
constexpr int team_size() {
  if (Algebra::has_values) return 1;  // a multiplication needs the whole element
  constexpr int words = Algebra::Words::count;
  int size = std::min(words, 16);
  while (words % size != 0) --size;
  return size;
}

/// How many elements of x a thread asks for before it uses any.
template <class Part>
inline constexpr int reads_in_flight = sizeof(Part) <= 16 ? 8 : (sizeof(Part) <= 32 ? 4 : (sizeof(Part) <= 64 ? 2 : 1));

/// make(0), make(1) and so on. It stays in registers, and asks for no default constructor.
template <int count, class Make>
__device__ __forceinline__ auto array_of(const Make& make) {
  return [&]<int... i>(std::integer_sequence<int, i...>) {
    return std::array<decltype(make(0)), count>{make(i)...};
  }(std::make_integer_sequence<int, count>{});
}

}  // namespace krylith::detail::semiring::gpu

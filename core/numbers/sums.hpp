#pragma once

#include <cstdint>
#include <limits>

#include "core/numbers/number.hpp"

// What a loop accumulates is its "sums": a trivially copyable type whose value-initialised state is the identity of its
// `+=`. If it is many doubles that add one by one, it may say `static constexpr bool adds_as_doubles = true`, and a GPU
// then sums it faster. These are the common ones.

namespace krylith::detail {

struct NoSums {
  constexpr void operator+=(NoSums /*other*/) {}
};

struct Total {
  std::int64_t value = 0;

  constexpr void operator+=(Total other) { value += other.value; }
};

/// w^H y and y^H y, for a product y and some other vector w.
template <class T>
struct Dots {
  Wide<T> cross = 0;
  double square = 0;

  constexpr void add(T w, T y) {
    cross += inner(w, y);
    square += squared(y);
  }
  constexpr void operator+=(const Dots& other) {
    cross += other.cross;
    square += other.square;
  }
};

/// How many indices were flagged, and the lowest of them.
struct Flagged {
  std::int64_t count = 0;
  std::int64_t first = std::numeric_limits<std::int64_t>::max();

  constexpr void add(std::int64_t index) { *this += {.count = 1, .first = index}; }
  constexpr void operator+=(const Flagged& other) {
    count += other.count;
    if (other.first < first) first = other.first;
  }
};

}  // namespace krylith::detail

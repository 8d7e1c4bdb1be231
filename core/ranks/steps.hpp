#pragma once

#include <cstring>
#include <limits>

#include "core/memory/strided.hpp"

// What loops need in order to work on one rank's items.

namespace krylith::detail {

/// From a rank's own items and its ghosts to their numbers over all ranks. By default each keeps its number.
struct GlobalNumbers {
  std::int64_t first = 0;
  std::int64_t own = std::numeric_limits<std::int64_t>::max();
  const std::int64_t* ghosts = nullptr;

  constexpr std::int64_t operator()(std::int64_t j) const { return j < own ? first + j : ghosts[j - own]; }
};

/// Over places.
template <class T>
struct GatherAt {
  Column<const T> x;
  const std::int32_t* places;
  T* gathered;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const { gathered[k] = x[places[k]]; }
};

/// The same for items of any type.
struct GatherBytes {
  const std::byte* items;
  std::int64_t size;  ///< of each
  const std::int32_t* places;
  std::byte* gathered;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const {
    // A copy of a fixed size is one instruction.
    if (size == 8) {
      std::memcpy(gathered + 8 * k, items + std::int64_t{8} * places[k], 8);
    } else {
      std::memcpy(gathered + size * k, items + size * places[k], size);
    }
  }
};

/// Over places, which are distinct.
template <class T>
struct AddAt {
  const T* terms;
  const std::int32_t* places;
  T* y;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const { y[places[k]] += terms[k]; }
};

}  // namespace krylith::detail

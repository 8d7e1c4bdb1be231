#pragma once

#include <array>

#include "core/numbers/sums.hpp"

namespace krylith::detail {

/// The sums of a step that takes a vector's inner products with up to Width others.
template <class T, int Width>
struct Projections {
  static constexpr bool adds_as_doubles = true;
  std::array<Wide<T>, Width> onto{};
  Dots<T> dots;

  KRYLITH_PORTABLE void operator+=(const Projections& other) {
    for_each_below<Width>(Width, [&](int k) { onto[k] += other.onto[k]; });
    dots += other.dots;
  }
};

}  // namespace krylith::detail

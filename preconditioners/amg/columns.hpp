#pragma once

#include "core/portable.hpp"

namespace krylith::detail::multigrid {

/// The same entry of several vectors, which go through a cycle together. It fills the least that a GPU fetches, so
/// gathering it costs little more than gathering one.
template <class V>
struct alignas(16) Columns {
  static constexpr int width = 32 / sizeof(V);
  V of[width];

  Columns() = default;
  KRYLITH_PORTABLE explicit Columns(V value) {
    for (V& each : of) each = value;
  }

  KRYLITH_PORTABLE Columns& operator+=(const Columns& other) {
    for (int c = 0; c < width; ++c) of[c] += other.of[c];
    return *this;
  }
  friend KRYLITH_PORTABLE Columns operator+(Columns a, const Columns& b) { return a += b; }
  friend KRYLITH_PORTABLE Columns operator-(Columns a, const Columns& b) {
    for (int c = 0; c < width; ++c) a.of[c] -= b.of[c];
    return a;
  }
  friend KRYLITH_PORTABLE Columns operator*(Columns a, const Columns& b) {
    for (int c = 0; c < width; ++c) a.of[c] *= b.of[c];
    return a;
  }
  friend KRYLITH_PORTABLE Columns operator*(V factor, const Columns& a) { return Columns(factor) * a; }
};

}  // namespace krylith::detail::multigrid

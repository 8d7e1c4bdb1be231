#pragma once

#include "core/portable.hpp"

namespace krylith::detail::multigrid {

/// The same entry of several vectors, which go through a cycle together. It fills the least that a GPU fetches, so
/// gathering it costs little more than gathering one.
template <class V, int Bytes = 32>
struct alignas(16) Columns {
  static constexpr int width = Bytes / sizeof(V);
  using Value = V;
  V of[width];

  Columns() = default;
  KRYLITH_PORTABLE explicit Columns(V value) {
    for (V& each : of) each = value;
  }

  static KRYLITH_PORTABLE Columns joined(const Columns<V, Bytes / 2>& first, const Columns<V, Bytes / 2>& second) {
    Columns all;
    for (int c = 0; c < width / 2; ++c) {
      all.of[c] = first.of[c];
      all.of[c + width / 2] = second.of[c];
    }
    return all;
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

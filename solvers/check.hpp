#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/control.hpp"
#include "core/safe_norm.hpp"

namespace krylith::detail {

/// A vector's norm, and how many entries of the x that goes with it are not finite.
struct Measurement {
  SafeNorm exact;
  SafeNorm in_double;  ///< of a residual, as a caller who checks it in plain double would find it
  double non_finite = 0;

  KRYLITH_PORTABLE void operator+=(const Measurement& other) {
    exact += other.exact;
    in_double += other.in_double;
    non_finite += other.non_finite;
  }

  /// The larger of the two, or a NaN in the first. Plain double alone isn't enough: on a singular system x drifts along
  /// the null space until the rounding of A x happens to give b.
  long double norm() const { return std::max(exact.value(), in_double.value()); }
};

/// A power of two that brings `norm` near 1, and whose inverse is a double too.
inline double scale_for(long double norm) {
  return std::isnormal(norm) ? std::ldexp(1.0, std::clamp(-std::ilogb(norm), -1022, 1022)) : 1;
}

/// What follows from a check of the candidate's true residual.
struct Verdict {
  bool keep = false;    ///< the candidate becomes x
  bool resume = false;  ///< the method goes on from it
  double scale = 1;     ///< the power of two that brings the residual near 1
};

/// The driver's own state for one right-hand side.
struct Check : Control {
  static constexpr std::int64_t max_sums_size = sizeof(Measurement);

  Measurement measurement;
  SafeNorm gradient;  ///< for least squares: A^H r, with r times its `scale_for`
  Verdict verdict;
};

}  // namespace krylith::detail

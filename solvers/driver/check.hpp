#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/loops/control.hpp"
#include "core/numbers/safe_norm.hpp"

// What the driver measures. W is the diagonal that equilibrates A's rows.

namespace krylith::detail {

/// Of a vector v in the space of b: |v| and |W v|.
struct BothNorms {
  SafeNorm plain;
  SafeNorm equilibrated;

  template <class T>
  KRYLITH_PORTABLE void add(T entry, double weight) {
    plain.add(entry);
    equilibrated.add(weight * entry);
  }
  KRYLITH_PORTABLE void operator+=(const BothNorms& other) {
    plain += other.plain;
    equilibrated += other.equilibrated;
  }
};

/// Of b and the guess.
struct Input {
  static constexpr bool adds_as_doubles = true;
  BothNorms b;
  BothNorms on_empty_rows;  ///< the part of b that no x can reach
  double non_finite = 0;    ///< entries of the guess
  double nonzeros = 0;      ///< likewise

  KRYLITH_PORTABLE void operator+=(const Input& other) {
    b += other.b;
    on_empty_rows += other.on_empty_rows;
    nonzeros += other.nonzeros;
    non_finite += other.non_finite;
  }
};

/// Of a candidate and its residual. Plain double alone isn't enough for that: on a singular system x drifts along the
/// null space until the rounding of A x happens to give b.
struct Measurement {
  static constexpr bool adds_as_doubles = true;
  BothNorms exact;
  BothNorms in_double;  ///< as a caller who checks it in plain double would find it
  SafeNorm candidate;
  SafeNorm correction;  ///< the d of the pass that led to it
  double non_finite = 0;

  KRYLITH_PORTABLE void operator+=(const Measurement& other) {
    exact += other.exact;
    in_double += other.in_double;
    candidate += other.candidate;
    correction += other.correction;
    non_finite += other.non_finite;
  }

  /// The larger of the two plain norms, or a NaN in the first.
  long double norm() const { return std::max(exact.plain.value(), in_double.plain.value()); }
};

/// For least squares, with r times its `scale_for`.
struct Gradient {
  SafeNorm norm;        ///< of A^H r
  SafeNorm unweighted;  ///< of W^-1 r

  KRYLITH_PORTABLE void operator+=(const Gradient& other) {
    norm += other.norm;
    unweighted += other.unweighted;
  }
};

/// A power of two that brings `norm` near 1, and whose inverse is a double too.
inline double scale_for(long double norm) {
  return std::isnormal(norm) ? std::ldexp(1.0, std::clamp(-std::ilogb(norm), -1022, 1022)) : 1;
}

/// What follows from a check of the candidate's true residual.
struct Verdict {
  bool keep = false;    ///< the candidate becomes x
  bool resume = false;  ///< the method goes on from it
  double scale = 1;     ///< the power of two that brings the method's residual near 1
};

/// The driver's own state for one right-hand side.
struct Check : Control {
  static constexpr std::int64_t max_sums_size = sizeof(Measurement);

  Input input;
  Measurement measurement;
  Gradient gradient;
  SafeNorm preconditioned;  ///< M times the method's residual
  BothNorms noise;          ///< A times the candidate with a random factor near 1 on each entry
  Verdict verdict;
};

}  // namespace krylith::detail

#pragma once

#include <cstdint>

#include "core/control.hpp"
#include "core/safe_norm.hpp"

namespace krylith::detail {

/// A vector's norm, and how many entries of the x that goes with it are not finite.
struct Measurement {
  SafeNorm norm;
  std::int64_t non_finite = 0;

  KRYLITH_PORTABLE void operator+=(const Measurement& other) {
    norm += other.norm;
    non_finite += other.non_finite;
  }
};

/// What follows from a check of the candidate's true residual.
struct Verdict {
  bool keep = false;    ///< the candidate becomes x
  bool resume = false;  ///< the method goes on from it
  double scale = 1;     ///< the power of two that brings the residual near 1
};

/// The driver's own state for one right-hand side.
struct Check : Control {
  Measurement measurement;
  Verdict verdict;
};

}  // namespace krylith::detail

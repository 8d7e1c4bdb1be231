#pragma once

#include <cmath>

#include "core/numbers/number.hpp"

namespace krylith::detail {

/// A 2-norm in one pass that neither overflows nor underflows: Blue's three sums of squares (1978), with the
/// thresholds of Anderson's "Safe scaling in the level 1 BLAS" (2017).
class SafeNorm {
 public:
  template <class T>
  KRYLITH_PORTABLE void add(T x) {
    add_part(real(x));
    if constexpr (is_complex<T>) add_part(imag(x));
  }

  KRYLITH_PORTABLE void operator+=(const SafeNorm& other) {
    small_ += other.small_;
    medium_ += other.medium_;
    big_ += other.big_;
  }

  bool operator==(const SafeNorm&) const = default;

  /// The norm of finite doubles can exceed the largest double.
  long double value() const {
    const auto unscaled = [](long double sum, long double factor) { return sum / factor / factor; };
    return std::sqrt(unscaled(small_, magnify) + medium_ + unscaled(big_, shrink));
  }

 private:
  static constexpr double magnify = 0x1p537;
  static constexpr double shrink = 0x1p-538;

  KRYLITH_PORTABLE void add_part(double x) {
    if (std::abs(x) > 0x1p486) {
      big_ += squared(x * shrink);
    } else if (std::abs(x) < 0x1p-511) {
      small_ += squared(x * magnify);
    } else {
      medium_ += squared(x);
    }
  }

  double small_ = 0;
  double medium_ = 0;
  double big_ = 0;
};

}  // namespace krylith::detail

#pragma once

#include <cmath>
#include <type_traits>

#include "core/numbers/number.hpp"

namespace krylith::detail {

/// A sum of products in double, beside what its roundings have lost: Dot2 of Ogita, Rump and Oishi (2005).
struct Compensated {
  double rounded;
  double lost;

  Compensated() = default;
  constexpr Compensated(double value, double error = 0) : rounded(value), lost(error) {}  // NOLINT(*-explicit-*): exact

  friend constexpr bool operator==(Compensated a, Compensated b) { return a.rounded == b.rounded && a.lost == b.lost; }
  friend constexpr Compensated operator-(Compensated a, Compensated b) { return a + Compensated{-b.rounded, -b.lost}; }

  friend constexpr Compensated operator+(Compensated a, Compensated b) {
    const double sum = a.rounded + b.rounded;
    const double from_b = sum - a.rounded;
    return {sum, (a.rounded - (sum - from_b)) + (b.rounded - from_b) + (a.lost + b.lost)};
  }

  static KRYLITH_PORTABLE Compensated of_product(double a, double b) {
#ifdef __CUDA_ARCH__
    const double product = __dmul_rn(a, b);  // never fused into the addition that follows
#else
    const double product = a * b;
#endif
    return {product, std::fma(a, b, -product)};
  }

  friend KRYLITH_PORTABLE Compensated operator*(Compensated a, Compensated b) {
    const Compensated product = of_product(a.rounded, b.rounded);
    return {product.rounded, product.lost + (a.rounded * b.lost + a.lost * b.rounded)};
  }

  constexpr Compensated& operator+=(Compensated other) { return *this = *this + other; }
};

template <class R>
using PreciseReal = std::conditional_t<std::is_same_v<R, float>, double, Compensated>;

/// T with twice the digits, in twice the bytes.
template <class T>
using Precise = std::conditional_t<is_complex<T>, Complex<PreciseReal<Real<T>>>, PreciseReal<Real<T>>>;

/// What plain double arithmetic gives for a Precise value, and what that lacks.
constexpr double rounded(double x) { return x; }
constexpr double lost(double /*x*/) { return 0; }
constexpr double rounded(Compensated x) { return x.rounded; }
constexpr double lost(Compensated x) { return x.lost; }

template <class R>
constexpr Complex<double> rounded(Complex<R> z) {
  return {rounded(z.re), rounded(z.im)};
}

template <class R>
constexpr Complex<double> lost(Complex<R> z) {
  return {lost(z.re), lost(z.im)};
}

}  // namespace krylith::detail

#pragma once

#include <cmath>
#include <complex>
#include <limits>
#include <type_traits>

#include "core/portable.hpp"
#include "krylith/scalar.hpp"

// Arithmetic that reads the same for real and complex scalars, on the host and on the device.

namespace krylith::detail {

/// std::complex has no device code, and cuda::std::complex asks for more alignment than callers' arrays promise.
template <class R>
struct Complex {
  R re;
  R im;

  Complex() = default;
  constexpr Complex(R real, R imaginary = 0) : re(real), im(imaginary) {}  // NOLINT(*-explicit-*): as in std::complex
  template <class Other>
  constexpr explicit Complex(Complex<Other> z) : re(static_cast<R>(z.re)), im(static_cast<R>(z.im)) {}

  friend constexpr bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
  friend constexpr Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend constexpr Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend constexpr Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend constexpr Complex operator*(R a, Complex b) { return {a * b.re, a * b.im}; }
  friend constexpr Complex operator/(Complex a, R b) { return {a.re / b, a.im / b}; }
  friend constexpr Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }

  /// Smith's division (1962), which doesn't square the divisor.
  friend KRYLITH_PORTABLE Complex operator/(Complex a, Complex b) {
    if (std::abs(b.re) >= std::abs(b.im)) {
      const R ratio = b.im / b.re;
      return Complex{a.re + a.im * ratio, a.im - a.re * ratio} / (b.re + b.im * ratio);
    }
    const R ratio = b.re / b.im;
    return Complex{a.re * ratio + a.im, a.im * ratio - a.re} / (b.re * ratio + b.im);
  }

  constexpr Complex& operator+=(Complex other) { return *this = *this + other; }
  constexpr Complex& operator-=(Complex other) { return *this = *this - other; }
};

/// The type in the public API that the native T stands for.
template <class T>
using Public = ScalarTraits<T>::Public;

/// T in double precision: the type of every sum and of a method's scalars.
template <class T>
using Wide = std::conditional_t<is_complex<T>, Complex<double>, double>;

template <class T>
inline constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

template <class T>
constexpr Wide<T> wide(T x) {
  return static_cast<Wide<T>>(x);
}

template <class T>
constexpr Real<T> real(T x) {
  if constexpr (is_complex<T>) {
    return x.re;
  } else {
    return x;
  }
}

template <class T>
constexpr Real<T> imag([[maybe_unused]] T x) {
  if constexpr (is_complex<T>) {
    return x.im;
  } else {
    return 0;
  }
}

template <class T>
constexpr T conj(T x) {
  if constexpr (is_complex<T>) x.im = -x.im;
  return x;
}

/// conj(x) y: one term of an inner product.
template <class T>
constexpr Wide<T> inner(T x, T y) {
  return conj(wide(x)) * wide(y);
}

/// |x|^2.
template <class T>
constexpr double squared(T x) {
  return real(inner(x, x));
}

template <class T>
KRYLITH_PORTABLE double magnitude(T x) {
  return is_complex<T> ? std::hypot(real(wide(x)), imag(wide(x))) : std::abs(real(wide(x)));
}

/// The magnitude within a factor of 1.5, without a square root.
template <class T>
KRYLITH_PORTABLE double size_of(T x) {
  return std::abs(real(x)) + std::abs(imag(x));
}

template <class T>
KRYLITH_PORTABLE bool is_finite(T x) {
  return std::isfinite(real(x)) && std::isfinite(imag(x));
}

template <Scalar T>
Native<T> to_native(T x) {
  if constexpr (is_complex<T>) {
    return {x.real(), x.imag()};
  } else {
    return x;
  }
}

template <class T>
Public<T> to_public(T x) {
  if constexpr (is_complex<T>) {
    return {x.re, x.im};
  } else {
    return x;
  }
}

/// Public or Native, keeping const.
template <class From, class To>
using LikeConst = std::conditional_t<std::is_const_v<From>, const To, To>;

template <class T>
auto* as_native(T* pointer) {
  return reinterpret_cast<LikeConst<T, Native<std::remove_const_t<T>>>*>(pointer);
}

template <class T>
auto* as_public(T* pointer) {
  return reinterpret_cast<LikeConst<T, Public<std::remove_const_t<T>>>*>(pointer);
}

}  // namespace krylith::detail

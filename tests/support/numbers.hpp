#pragma once

#include <gtest/gtest-assertion-result.h>

#include <complex>
#include <cstdint>
#include <limits>
#include <vector>

#include "krylith/dense.hpp"

// Tests state their data in the widest scalar, and a real T drops the imaginary parts. So one test serves every type,
// and a Hermitian matrix is also a symmetric one.

namespace krylith::test {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class T>
inline constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

template <class T>
inline constexpr bool is_single = std::same_as<Real<T>, float>;

template <class T>
T narrow(Number number) {
  if constexpr (is_complex<T>) {
    return T(number);
  } else {
    return T(number.real());
  }
}

template <class T>
std::vector<T> narrow(const Numbers& numbers);

template <class T>
Numbers widen(const std::vector<T>& values);

/// From numbers that are listed column after column.
template <class T>
Dense<T> dense(const Executor& exec, const Numbers& numbers, std::int64_t cols = 1) {
  return Dense<T>::from_vector(exec, narrow<T>(numbers), cols);
}

template <class T>
Numbers numbers_in(const Dense<T>& x) {
  return widen(x.to_vector());
}

/// Parts of ±1, ±2 or ±3. Sums of their products are exact in any order, even in float, and every term counts.
Numbers small_integers(std::int64_t count, unsigned seed);

/// Parts in (-1, 1) that fill the mantissa, so that the order of a sum shows in its last bits.
Numbers fractions(std::int64_t count, unsigned seed);

/// alpha x + beta y.
Numbers combine(Number alpha, const Numbers& x, Number beta, const Numbers& y);
Numbers scaled(Number alpha, const Numbers& x);

/// Entries may differ by `tolerance` times the largest finite one expected. A NaN matches nothing.
testing::AssertionResult match(const Numbers& actual, const Numbers& expected, double tolerance = 0);
testing::AssertionResult same_bits(const Numbers& actual, const Numbers& expected);
testing::AssertionResult all_finite(const Numbers& numbers);

template <class T>
testing::AssertionResult holds(const Dense<T>& x, const Numbers& expected, double tolerance = 0) {
  return match(numbers_in(x), expected, tolerance);
}

}  // namespace krylith::test

#pragma once

#include "preconditioners/amg/summed_rows.hpp"
#include "preconditioners/relaxation.hpp"

// What the cycle does with row i of each product, beside Relax. A GPU does it in the product's own kernel.

namespace krylith::detail::multigrid {

template <class V>
struct StoreResidual {
  const V* b;
  V* residual;

  constexpr void operator()(std::int64_t i, V product) const { residual[i] = b[i] - product; }
};

/// A level's right-hand side, and its smoother's first step, from zero.
template <class V>
struct Begin {
  const V* w;
  V weight;
  V* b;
  V* x;

  constexpr void operator()(std::int64_t i, V b_i) const {
    b[i] = b_i;
    x[i] = weight * (w[i] * b_i);
  }
};

template <class V>
struct Correct {
  V* x;

  constexpr void operator()(std::int64_t i, V correction) const { x[i] += correction; }
};

// The way in and out, over rows. The input is brought near 1 by a power of two, so floats serve any scale.

struct Magnitude {
  int exponent = -1022;

  constexpr void operator+=(Magnitude other) { exponent = std::max(exponent, std::min(other.exponent, 1022)); }
};

template <class T>
struct MeasureInput {
  using Sums = Magnitude;
  Column<const T> x;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    sums += {std::max(exponent_of(real(x[i])), exponent_of(imag(x[i])))};
  }
};

/// For one real part of the input.
template <class R, class V>
struct Enter {
  Column<const R> x;
  const Magnitude* magnitude;
  Begin<V> begin;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    begin(i, static_cast<V>(power_of_two(-magnitude->exponent) * x[i]));
  }
};

/// The cycle's answer at the caller's scale.
template <class V>
struct Answer {
  const V* x;
  double scale;
  const Magnitude* magnitude;

  KRYLITH_PORTABLE double operator[](std::int64_t i) const { return scale * x[i] * power_of_two(magnitude->exponent); }
};

template <class T, class V>
struct Leave {
  Answer<V> answer;
  Product<T> product;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const { product.store(i, static_cast<Real<T>>(answer[i])); }
};

template <class T, class V>
struct LeaveWithDots {
  using Sums = Dots<T>;
  Answer<V> answer;
  T* y;
  const T* w;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    const T w_i = w[i];
    sums.add(w_i, y[i] = static_cast<T>(answer[i]));
  }
};

}  // namespace krylith::detail::multigrid

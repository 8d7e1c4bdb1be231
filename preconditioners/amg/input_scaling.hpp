#pragma once

#include "preconditioners/amg/cycle_steps.hpp"
#include "preconditioners/amg/magnitude.hpp"

// The way into the cycle and out of it, over rows.

namespace krylith::detail::multigrid {

struct Mean {
  double value = 0;

  constexpr void operator+=(Mean other) { value += other.value; }
};

/// The input is brought near 1 by a power of two, so floats serve any scale. Where A annihilates constants, the input
/// and the answer lose their means, or CG would chase the constant that rounding leaves in its residual.
struct InputScaling {
  Magnitude magnitude;
  Mean of_input;
  Mean of_answer;
};

/// One real part of the input, as the cycle takes it.
template <class R>
struct Input {
  Column<const R> x;
  const InputScaling* scaling;

  KRYLITH_PORTABLE double scaled(std::int64_t i) const { return power_of_two(-scaling->magnitude.exponent) * x[i]; }
};

template <class R>
struct AverageInput {
  using Sums = Mean;
  Input<R> input;
  double share;  ///< of each row

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const { sums.value += share * input.scaled(i); }
};

template <class V>
struct AverageAnswer {
  using Sums = Mean;
  const V* x;
  double share;

  constexpr void operator()(std::int64_t i, Sums& sums) const { sums.value += share * x[i]; }
};

template <class R, class V>
struct Enter {
  Input<R> input;
  Begin<V> begin;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    begin(i, static_cast<V>(input.scaled(i) - input.scaling->of_input.value));
  }
};

/// The cycle's answer at the caller's scale.
template <class V>
struct Answer {
  const V* x;
  double scale;
  const InputScaling* scaling;

  KRYLITH_PORTABLE double operator[](std::int64_t i) const {
    return scale * (x[i] - scaling->of_answer.value) * power_of_two(scaling->magnitude.exponent);
  }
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

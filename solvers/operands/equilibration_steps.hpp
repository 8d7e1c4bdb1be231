#pragma once

#include "core/numbers/hash.hpp"
#include "core/numbers/safe_norm.hpp"
#include "solvers/operands/row_weights.hpp"

// Loop bodies over rows, for a method that works on equilibrated ones.

namespace krylith::detail {

/// y = (factor W) x, or with `inverts` its inverse times x. A null x stands for ones.
template <class T>
struct ApplyWeights {
  WeightsView weights;
  double factor;
  bool inverts;
  const T* x;
  T* y;

  constexpr void operator()(std::int64_t i) const {
    const Wide<T> x_i = x == nullptr ? Wide<T>{1} : wide(x[i]);
    y[i] = static_cast<T>(inverts ? x_i / (factor * weights[i]) : (factor * weights[i]) * x_i);
  }
};

/// Between 0.5 and 1.5 in size, with either sign.
KRYLITH_PORTABLE double random_factor(std::int64_t row) {
  const double u = 2 * to_unit_interval(mix(row)) - 1;
  return u + (u < 0 ? -0.5 : 0.5);
}

template <class T>
struct FillAtRandom {
  std::int64_t first_row;
  T* x;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const { x[i] = static_cast<Real<T>>(random_factor(first_row + i)); }
};

template <class T>
struct MeasureVector {
  using Sums = SafeNorm;
  const T* x;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const { sums.add(x[i]); }
};

}  // namespace krylith::detail

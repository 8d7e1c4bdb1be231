#pragma once

#include "core/numbers/hash.hpp"
#include "core/numbers/safe_norm.hpp"
#include "preconditioners/vectors.hpp"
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

/// Over rows, given A's products with random vectors, whose root mean square in a row is about that row's norm.
template <class T>
struct WeighProducts {
  using Sums = RowStatistics;
  static constexpr int count = 4;
  Block<const T> products;
  double* weights;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    double size = 0;
    for (int k = 0; k < count; ++k) size = std::hypot(size, magnitude(products(i, k)) / 2);
    weights[i] = size == 0 ? 0 : 1 / std::max(size, 1e-300);
    sums.sizes.add(size);
    sums.weights.add(weights[i]);
    sums.empty += size == 0;
    sums.squares += size != 0;
    sums.leaking += 1;  // for all that is known, so that A isn't taken for singular
  }
};

template <class T>
struct MeasureVector {
  using Sums = SafeNorm;
  const T* x;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const { sums.add(x[i]); }
};

}  // namespace krylith::detail

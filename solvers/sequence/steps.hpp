#pragma once

#include <array>

#include "solvers/operands/row_weights.hpp"

namespace krylith::detail {

/// The inner products of a few vectors with another, v, and v's own, all on equilibrated rows.
template <class T>
struct WeightedDots {
  static constexpr int most = 8;
  static constexpr bool adds_as_doubles = true;
  std::array<Wide<T>, most> with{};
  double square = 0;

  KRYLITH_PORTABLE void operator+=(const WeightedDots& other) {
    for (int j = 0; j < most; ++j) with[j] += other.with[j];
    square += other.square;
  }
};

/// Over rows.
template <class T>
struct TakeWeightedDots {
  using Sums = WeightedDots<T>;
  Column<const T> v;
  WeightsView weights;
  Block<const T> others = {};
  int count = 0;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    const double weight = weights[i];
    const Wide<T> v_i = weight * wide(v[i]);
    sums.square += squared(v_i);
    for_each_below<Sums::most>(count, [&](int j) { sums.with[j] += inner(weight * wide(others(i, j)), v_i); });
  }
};

}  // namespace krylith::detail

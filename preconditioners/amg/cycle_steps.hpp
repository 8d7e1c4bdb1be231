#pragma once

#include "preconditioners/simple/relaxation.hpp"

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

}  // namespace krylith::detail::multigrid

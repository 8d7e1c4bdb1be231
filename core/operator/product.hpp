#pragma once

#include <algorithm>
#include <cstdint>

#include "core/loops/control.hpp"
#include "core/memory/strided.hpp"
#include "core/numbers/precise.hpp"
#include "core/numbers/sums.hpp"

namespace krylith::detail {

/// A request for y = alpha A x + beta y on one column, accumulated in the type of y.
template <class T, class Y = T>
struct Product {
  Column<const T> x;
  Column<Y> y;
  Y alpha = Y{1};
  Y beta = Y{0};

  /// The solver that asked, in the executor's memory. If it has stopped by then, the product may be skipped.
  const Control* control = nullptr;

  constexpr bool unwanted() const { return control != nullptr && !control->wants_products(); }
  constexpr bool is_plain() const { return alpha == Y{1} && beta == Y{0}; }

  /// Stores entry i, given entry i of A x. With beta = 0, y may hold NaNs and is not read.
  constexpr void store(std::int64_t i, Y sum) const { y[i] = beta == Y{0} ? alpha * sum : alpha * sum + beta * y[i]; }
};

/// A request for y = alpha A x + beta y on any number of columns.
template <class T>
struct BlockProduct {
  Block<const T> x;
  Block<T> y;
  std::int64_t columns;
  T alpha;
  T beta;

  constexpr Product<T> column(std::int64_t j) const { return {x.column(j), y.column(j), alpha, beta}; }

  static constexpr BlockProduct of(const Product<T>& one) {
    return {{one.x.data, {.row = one.x.stride}}, {one.y.data, {.row = one.y.stride}}, 1, one.alpha, one.beta};
  }

  /// Up to `most` columns, from `first` on.
  constexpr BlockProduct some_columns(std::int64_t first, std::int64_t most) const {
    return {{x.column(first).data, x.strides},
            {y.column(first).data, y.strides},
            std::min(most, columns - first),
            alpha,
            beta};
  }
};

/// The most right-hand sides of a solver that share a pass over the matrix.
inline constexpr std::int64_t columns_a_pass = 8;

/// What is done to a matrix before it multiplies. Conjugation alone arises in x A^H.
struct Form {
  bool transposed = false;
  bool conjugated = false;

  bool operator==(const Form&) const = default;
};

/// A request to also sum w^H y and y^H y, in up to `capacity` parts. With several columns, w lies as y does, and each
/// column has room for so many.
template <class T>
struct FusedDots {
  const T* w = nullptr;
  Dots<T>* partials = nullptr;
  int capacity = 0;
};

}  // namespace krylith::detail

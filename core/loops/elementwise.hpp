#pragma once

#include <cstdint>

#include "core/operator/product.hpp"

// Loop bodies over the entries of vectors.

namespace krylith::detail {

/// Over rows * cols entries: x = value.
template <class T>
struct Fill {
  std::int64_t rows;
  Block<T> x;
  T value;

  constexpr void operator()(std::int64_t k) const { (k < rows ? x(k, 0) : x(k % rows, k / rows)) = value; }
};

/// Over rows * cols entries: y = x.
template <class T>
struct Copy {
  std::int64_t rows;
  Block<const T> x;
  Block<T> y;

  constexpr void operator()(std::int64_t k) const {
    const std::int64_t j = k < rows ? 0 : k / rows;
    y(k - j * rows, j) = x(k - j * rows, j);
  }
};

/// A diagonal matrix by its entries. Null stands for the identity.
template <class T>
struct Scaling {
  const T* factors = nullptr;

  constexpr T operator()(std::int64_t i, T x) const { return factors == nullptr ? x : factors[i] * x; }
};

/// A product with a diagonal matrix.
template <class T>
struct Scale {
  Scaling<T> scaling;
  Product<T> product;

  constexpr void operator()(std::int64_t i) const { product.store(i, scaling(i, product.x[i])); }
};

}  // namespace krylith::detail

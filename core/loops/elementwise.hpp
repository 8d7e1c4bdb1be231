#pragma once

#include <cstdint>

#include "core/numbers/safe_norm.hpp"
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

// cuBLAS could do these, but a process holds only one cuBLAS, so loading ours would force it on PyTorch.
namespace blas {

template <class T>
struct Scale {
  T alpha;
  Column<T> x;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const { x[i] = alpha * x[i]; }
};

template <class T>
struct Axpy {
  T alpha;
  Column<const T> x;
  Column<T> y;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const { y[i] += alpha * x[i]; }
};

template <class T>
struct Dot {
  using Sums = Wide<T>;

  Column<const T> x;
  Column<const T> y;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sum) const { sum += inner(x[i], y[i]); }
};

template <class T>
struct Norm {
  using Sums = SafeNorm;

  Column<const T> x;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sum) const { sum.add(x[i]); }
};

}  // namespace blas
}  // namespace krylith::detail

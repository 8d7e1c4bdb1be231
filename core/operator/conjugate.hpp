#pragma once

#include "core/operator/product.hpp"

namespace krylith::detail {

/// Over entries: y = alpha conj(x) + beta y.
template <class T>
struct Conjugate {
  Product<T> product;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const { product.store(i, conj(product.x[i])); }
};

}  // namespace krylith::detail

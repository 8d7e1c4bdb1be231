#pragma once

#include "core/operator/product.hpp"

// The way from the caller's vectors to the factors' scale and order, and back.

namespace krylith::detail::factor {

/// Where an entry comes from, and what it is multiplied by.
struct Origin {
  std::int32_t index;
  double scale;
};

/// Over the factors' rows.
template <class T>
struct Enter {
  const Origin* origins;
  Column<const T> x;
  std::int64_t length;  ///< of x, which zeros follow
  Wide<T>* b;

  constexpr void operator()(std::int64_t p) const {
    const auto [i, scale] = origins[p];
    b[p] = i < length ? scale * wide(x[i]) : Wide<T>{0};
  }
};

/// Over the caller's unknowns.
template <class T>
struct Leave {
  const Origin* origins;
  const Wide<T>* solution;
  Product<T> product;

  constexpr void operator()(std::int64_t j) const {
    if (!product.unwanted()) product.store(j, static_cast<T>(origins[j].scale * solution[origins[j].index]));
  }
};

}  // namespace krylith::detail::factor

#pragma once

#include <optional>

#include "core/loops/elementwise.hpp"
#include "core/loops/loops.hpp"

namespace krylith::detail {

/// Serves any product with `multiply(x, y)`, which can only set a contiguous y to A times a contiguous x.
/// A product of that kind, as all of a solver's are, takes no copies.
template <class T, class Multiply>
void multiply_contiguously(const Executor& exec, std::int64_t rows, std::int64_t cols, const Product<T>& product,
                           const Multiply& multiply) {
  const T* x = product.x.data;
  std::optional<Array<T>> gathered;
  if (product.x.stride != 1) {
    gathered = Array<T>::uninitialized(exec, cols);
    for_each(exec, cols, Copy<T>{cols, {x, {.row = product.x.stride}}, {gathered->data(), {}}});
    x = gathered->data();
  }
  if (product.y.stride == 1 && product.is_plain()) return multiply(x, product.y.data);

  auto y = Array<T>::uninitialized(exec, rows);
  multiply(x, y.data());
  for_each(exec, rows, Scale<T>{{}, {{y.data()}, product.y, product.alpha, product.beta}});
}

}  // namespace krylith::detail

#pragma once

#include <cstdint>
#include <type_traits>

#include "core/loops/elementwise.hpp"
#include "core/loops/loops.hpp"

namespace krylith::detail {

/// Enqueues the filling of `size` adjacent entries. As one column, they need no division each.
template <class T>
void fill_adjacent(const Executor& exec, T* to, std::int64_t size, std::type_identity_t<T> value) {
  for_each(exec, size, Fill<T>{size, {to, {}}, value});
}

}  // namespace krylith::detail

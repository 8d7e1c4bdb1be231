#pragma once

#include <utility>

namespace krylith::detail {

/// The one friend of the public handles.
struct Access {
  template <class Handle>
  static auto& impl(const Handle& handle) {
    return *handle.impl_;
  }

  template <class Handle>
  static auto shared_impl(const Handle& handle) {
    return handle.impl_;
  }

  template <class Handle, class... Parts>
  static Handle make(Parts&&... parts) {
    return Handle(std::forward<Parts>(parts)...);
  }
};

}  // namespace krylith::detail

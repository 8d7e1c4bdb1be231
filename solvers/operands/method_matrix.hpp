#pragma once

#include "core/operator/operator_impl.hpp"

namespace krylith::detail {

/// Supplies what a method multiplies by in A's place, where that may be a packed copy.
template <class T>
class MethodMatrix {
 public:
  MethodMatrix() = default;
  MethodMatrix(const MethodMatrix&) = delete;
  MethodMatrix& operator=(const MethodMatrix&) = delete;
  virtual ~MethodMatrix() = default;

  /// Valid until the next `follow_values` or `release`.
  virtual const OperatorImpl<T>& current() const = 0;

  virtual void follow_values() = 0;

  /// Frees this process's copy for good, and returns whether there was one.
  virtual bool release() = 0;

  virtual std::vector<std::string> warnings() const = 0;
};

inline constexpr const char* no_room_to_pack =
    "there was too little memory for a packed copy of the matrix, so the solve used the matrix itself";

}  // namespace krylith::detail

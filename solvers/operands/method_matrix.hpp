#pragma once

#include "core/operator/operator_impl.hpp"

namespace krylith::detail {

/// What a method multiplies by in A's place, where that may be a packed copy.
template <class T>
class MethodMatrix : public OperatorImpl<T> {
 public:
  using OperatorImpl<T>::OperatorImpl;

  /// Before each solve.
  virtual void follow_values() = 0;

  /// Frees this process's copy for good, and returns whether there was one.
  virtual bool release() = 0;
};

inline constexpr const char* no_room_to_pack =
    "there was too little memory for a packed copy of the matrix, so the solve used the matrix itself";

}  // namespace krylith::detail

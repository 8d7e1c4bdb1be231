#pragma once

#include "formats/packed/packed_impl.hpp"
#include "krylith/solve_options.hpp"

namespace krylith::detail {

/// Decides what a method multiplies by: A, or a packed copy that has A's current values.
template <class T>
class Packing {
 public:
  /// Packs A if that should pay and the options allow it.
  Packing(const Operator<Public<T>>& A, const SolveOptions& options);

  /// For the solve that is about to begin. The solver's own copy is refreshed if need be. One that the caller packed
  /// may be in use elsewhere, so if that is stale, the matrix that it was packed from stands in.
  const OperatorImpl<T>& current();

  /// Whether the last `current()` passed over the caller's packed matrix.
  bool found_stale() const { return found_stale_; }

  /// Frees the solver's own copy for good, and returns whether there was one.
  bool give_up();

 private:
  Operator<Public<T>> A_;
  PackedPtr<T> own_;
  bool found_stale_ = false;
};

}  // namespace krylith::detail

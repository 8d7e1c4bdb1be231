#pragma once

#include <memory>
#include <string_view>

#include "krylith/dense.hpp"

namespace krylith {

/// The vectors that a singular A takes to zero, for `SolveOptions::null_space`. A cheap shared handle.
class NullSpace {
 public:
  NullSpace() = default;

  /// The span of the columns, which must be independent but need not be orthonormal. They must have A's scalar type
  /// and executor. A solver reads them once, when it is made.
  template <Scalar T>
  NullSpace(const Dense<T>& basis);  // NOLINT(*-explicit-*): so that options can name a basis

  /// The multiples of (1, ..., 1), for any A.
  static NullSpace constant();

  bool empty() const { return impl_ == nullptr; }

 private:
  friend struct detail::Access;

  /// "none", "constant" or "given".
  friend std::string_view to_string(const NullSpace& space);

  struct Impl;

  std::shared_ptr<const Impl> impl_;
};

}  // namespace krylith

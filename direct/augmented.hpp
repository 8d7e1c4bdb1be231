#pragma once

#include "algebra/host_rows.hpp"

namespace krylith::detail::multifrontal {

/// For a tall matrix C, K = [D C^H; C -s I], whose inverse begins with s (C^H C + s D)^-1. It is as sparse as C, and
/// quasi-definite (Vanderbei, 1995). s is the length of C's longest column.
template <class W>
struct Augmented {
  /// C is A, or if A is wide its adjoint. s D holds `damping`^2 times each of C's columns' squared lengths.
  Augmented(const factor::HostRows<W>& A, std::int32_t cols, double damping);

  factor::HostRows<W> K;
  double s = 0;
};

}  // namespace krylith::detail::multifrontal

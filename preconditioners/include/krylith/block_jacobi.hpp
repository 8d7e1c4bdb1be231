#pragma once

#include "krylith/operator.hpp"

namespace krylith {

struct BlockJacobiOptions {
  /// The rows of each block, at most 32; the last may have fewer. With 0 the blocks are detected, and may differ.
  int block_size = 0;
};

/// Multiplies by the inverses of the blocks along A's diagonal. A singular block is left to Jacobi, with a warning.
template <Scalar T>
Operator<T> block_jacobi(const Operator<T>& A, const BlockJacobiOptions& options = {});

}  // namespace krylith

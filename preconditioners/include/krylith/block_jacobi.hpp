#pragma once

#include "krylith/operator.hpp"

namespace krylith {

struct BlockJacobiOptions {
  int block_size = 0;

  template <class Table>
  void describe(const Table& table) {
    table.add("block_size", block_size, {0, 32}, "The rows of each block but the last; 0 detects blocks of any sizes");
  }
};

/// Multiplies by the inverses of the blocks along A's diagonal. A singular block is left to Jacobi, with a warning.
template <Scalar T>
Operator<T> block_jacobi(const Operator<T>& A, const BlockJacobiOptions& options = {});

}  // namespace krylith

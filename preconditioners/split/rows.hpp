#pragma once

#include "preconditioners/structure/real_matrix.hpp"

// Moves rows between ranks. All ranks make each call together, and in one process it returns the matrix as it is.

namespace krylith::detail::structure {

/// B's rows, followed by those of other ranks that `rows` lists. The new ones are sorted, and add to B's ghosts.
template <Scalar V>
Matrix<V> with_rows(const Matrix<V>& B, const Ghosts& rows);

/// A square matrix with a row for each ghost. Those of A's own ghosts are whole, and add a layer of ghosts whose rows
/// are empty. The ghosts are whole nodes.
template <Scalar V>
Matrix<V> overlapped(const Matrix<V>& A, int block_size = 1);

/// The same with only this rank's rows counted. Its arrays go on, so a loop may look into any neighbour's row.
template <Scalar V>
Matrix<V> with_ghost_rows(const Matrix<V>& A, int block_size = 1);

template <Scalar V>
Matrix<V> transposed(const Matrix<V>& A);

/// With its columns numbered for `ghosts`, which hold all that it uses.
template <Scalar V>
Matrix<V> renumbered(const Matrix<V>& A, const Ghosts& ghosts);

/// With ghosts that are whole nodes.
template <Scalar V>
Matrix<V> with_whole_nodes(const Matrix<V>& A, int block_size) {
  if (!A.ghosts.is_split() || block_size == 1) return A;
  return renumbered(A, Ghosts::among(A.ghosts.owners(), A.ghosts.numbers(), A.executor(), block_size));
}

template <Scalar V>
Matrix<V> without_unused_ghosts(const Matrix<V>& A);

/// Without the entries in the ghosts' columns.
template <Scalar V>
Matrix<V> own_block(const Matrix<V>& A);

struct LocalIndices {
  Indices indices;
  Ghosts ghosts;
};

/// From numbers over all ranks.
LocalIndices localised(const Indices& numbers, const Partition& owners);

/// From a matrix whose columns count over all ranks.
template <Scalar V>
Matrix<V> localised(const Matrix<V>& A, const Partition& columns) {
  const auto [indices, ghosts] = localised(A.pattern.columns, columns);
  return {{A.rows(), columns.count() + ghosts.size(), A.pattern.offsets, indices}, A.values, A.has_hubs, ghosts};
}

/// Rows that have arrived along some routes, on the host.
struct FetchedRows {
  std::vector<std::int32_t> offsets;
  std::vector<std::int32_t> columns;
  Routes entries;  ///< for their values

  /// `names` holds what to send for each column.
  static FetchedRows along(const Routes& routes, const CsrPattern32& A, const std::vector<std::int32_t>& names);

  /// With the listed rows, or an empty one for -1, sorted and numbered for `ghosts`. Its sources are places along
  /// `entries`.
  CsrPattern32 arranged(std::span<const std::int32_t> list, const Ghosts& ghosts) const;
};

/// A copy of `head`, followed by `tail`, which may be on another executor.
template <class X>
Array<X> joined(const Array<X>& head, const Array<X>& tail) {
  const Executor& exec = head.executor();
  auto all = Array<X>::uninitialized(exec, head.size() + tail.size());
  copy_bytes(exec, head.data(), exec, all.data(), head.size() * sizeof(X));
  copy_bytes(tail.executor(), tail.data(), exec, all.data() + head.size(), tail.size() * sizeof(X));
  return all;
}

template <class X>
Array<X> joined(const Array<X>& head, std::vector<X> tail) {
  return joined(head, Array<X>::from_vector(Executor::cpu(), std::move(tail)));
}

}  // namespace krylith::detail::structure

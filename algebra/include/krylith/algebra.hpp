#pragma once

#include <cstdint>
#include <type_traits>

#include "krylith/csr.hpp"
#include "krylith/dense.hpp"

// Matrices computed from others, on the executor where those are. The inputs may have any format.
//
// Each Csr that these functions return has sorted rows without repeats, and keeps any entry that comes out as zero. It
// holds on to its inputs: its `refresh()` refreshes them, and then computes its values anew in place, over the same
// pattern. `to_csr` makes a copy that is free of them.

namespace krylith {

/// A's entries, with their repeats added up. For a Coo of elements' contributions, `refresh` assembles them again.
template <Scalar T>
Csr<T> assembled(const Sparse<T>& A);

/// A B.
template <Scalar T>
Csr<T> multiply(const Sparse<T>& A, const Sparse<T>& B);

/// alpha A + beta B.
template <Scalar T>
Csr<T> add(std::type_identity_t<T> alpha, const Sparse<T>& A, std::type_identity_t<T> beta, const Sparse<T>& B);

/// A + B.
template <Scalar T>
Csr<T> add(const Sparse<T>& A, const Sparse<T>& B) {
  return add<T>(1, A, 1, B);
}

/// alpha A.
template <Scalar T>
Csr<T> scaled(std::type_identity_t<T> alpha, const Sparse<T>& A);

/// diag(d) A.
template <Scalar T>
Csr<T> scaled_rows(const Sparse<T>& A, const Dense<T>& d);

/// A diag(d).
template <Scalar T>
Csr<T> scaled_columns(const Sparse<T>& A, const Dense<T>& d);

/// A^T. Unlike the copy that `transpose` makes, it follows A at a refresh.
template <Scalar T>
Csr<T> transposed(const Sparse<T>& A);

/// A^H, likewise.
template <Scalar T>
Csr<T> conjugate_transposed(const Sparse<T>& A);

/// The indices from `begin` up to, but not including, `end`.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// A block of A, as in submatrix(A, {0, n}, {n, A.cols()}).
template <Scalar T>
Csr<T> submatrix(const Sparse<T>& A, Range rows, Range columns);

/// Entry (i, j) is A's at (rows[i], columns[j]). The lists are on A's executor, in any order, and may repeat.
template <Scalar T>
Csr<T> submatrix(const Sparse<T>& A, const Array<std::int32_t>& rows, const Array<std::int32_t>& columns);

/// The same for lists that must hold each index once.
template <Scalar T>
Csr<T> permuted(const Sparse<T>& A, const Array<std::int32_t>& rows, const Array<std::int32_t>& columns);

/// P A P^T: the rows and the columns in the same order.
template <Scalar T>
Csr<T> permuted(const Sparse<T>& A, const Array<std::int32_t>& order) {
  return permuted(A, order, order);
}

/// That P, for vectors: (P x)[i] = x[order[i]].
template <Scalar T>
Csr<T> permutation_matrix(const Array<std::int32_t>& order);

/// A copy of A's diagonal, with zeros where it has no entry.
template <Scalar T>
Dense<T> diagonal(const Sparse<T>& A);

/// diag(d).
template <Scalar T>
Csr<T> diagonal_matrix(const Dense<T>& d);

/// The square matrix that has A's diagonal and nothing else.
template <Scalar T>
Csr<T> diagonal_matrix(const Sparse<T>& A);

/// The inverse of that. It throws, at a refresh too, if an entry of the diagonal has no finite inverse.
template <Scalar T>
Csr<T> inverse_diagonal(const Sparse<T>& A);

}  // namespace krylith

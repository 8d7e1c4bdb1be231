#pragma once

#include <Eigen/SparseCore>
#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include "krylith/csr.hpp"
#include "krylith/dense.hpp"
#include "krylith/detail/refuse.hpp"

// view_eigen always shares. from_eigen and to_eigen always copy.

namespace krylith {
namespace detail {

inline constexpr int both_triangles = Eigen::Lower | Eigen::Upper;

template <class X, unsigned flag>
concept HasFlag = (std::remove_cvref_t<X>::Flags & flag) != 0;

/// Eigen nests by reference just those types that may own their entries: matrices, arrays and Refs.
template <class X>
concept Borrowed = std::is_lvalue_reference_v<X> || !HasFlag<X, Eigen::NestByRefBit>;

template <class X>
concept EigenDense = std::derived_from<X, Eigen::MatrixBase<X>>;

template <class X>
concept LaidOutAsDense = HasFlag<X, Eigen::DirectAccessBit> && requires(X x) { x.data(); };

template <class X>
concept LaidOutAsCsr = HasFlag<X, Eigen::CompressedAccessBit> && HasFlag<X, Eigen::RowMajorBit> &&
                       Index<typename std::remove_cvref_t<X>::StorageIndex>;

/// `entries`, writable if Eigen would let them be written through an X.
template <class X, class T>
auto* with_access_of(const T* entries) {
  if constexpr (HasFlag<X, Eigen::LvalueBit> && !std::is_const_v<std::remove_reference_t<X>>) {
    return const_cast<T*>(entries);
  } else {
    return entries;
  }
}

/// What its type can't tell of a LaidOutAsCsr: that there is no free room between its rows, or other rows before them.
template <class Matrix>
bool is_whole_csr(const Executor& exec, const Matrix& A) {
  // A Map of a GPU's memory can't be read from here, and Csr::view checks its offsets anyway.
  return A.isCompressed() && A.outerIndexPtr() != nullptr && (exec.is_gpu() || A.outerIndexPtr()[0] == 0);
}

/// A itself if its entries are stored somewhere, and otherwise the value of the expression.
template <class Matrix>
decltype(auto) stored(const Matrix& A) {
  if constexpr (std::derived_from<Matrix, Eigen::SparseCompressedBase<Matrix>>) {
    return A;
  } else {
    Eigen::SparseMatrix<typename Matrix::Scalar, Eigen::ColMajor, typename Matrix::StorageIndex> value;
    value = A;
    return value;
  }
}

/// Calls visit(row, col, value) for each entry of A, or of the Hermitian matrix that its triangle `UpLo` stands for.
/// The zeros of a dense A aren't entries.
template <int UpLo, class Matrix, class Visit>
void visit_entries(const Matrix& A, Visit visit) {
  for (Eigen::Index outer = 0; outer < A.outerSize(); ++outer) {
    for (typename Matrix::InnerIterator entry(A, outer); entry; ++entry) {
      if (EigenDense<Matrix> && entry.value() == typename Matrix::Scalar{0}) continue;
      const Eigen::Index row = entry.row();
      const Eigen::Index col = entry.col();
      if (UpLo == both_triangles || row == col) {
        visit(row, col, entry.value());
      } else if (UpLo == (row > col ? Eigen::Lower : Eigen::Upper)) {
        visit(row, col, entry.value());
        visit(col, row, Eigen::numext::conj(entry.value()));
      }
    }
  }
}

/// A counting sort of those entries by row.
template <Index I, int UpLo, class Matrix, class T = Matrix::Scalar>
Csr<T, I> copy_to_csr(const Executor& exec, const Matrix& A) {
  std::vector<std::int64_t> cursors(A.rows() + 1);
  visit_entries<UpLo>(A, [&](Eigen::Index row, Eigen::Index, const T&) { ++cursors[row + 1]; });
  std::partial_sum(cursors.begin(), cursors.end(), cursors.begin());
  const std::int64_t nnz = cursors.back();
  if (std::max<std::int64_t>({A.rows(), A.cols(), nnz}) >= std::numeric_limits<I>::max()) {
    refuse("a ", A.rows(), " x ", A.cols(), " matrix with ", nnz, " entries doesn't fit 32-bit indices; ",
           "use from_eigen<std::int64_t>, or in a solver a matrix type whose StorageIndex is std::int64_t");
  }

  std::vector<I> offsets(cursors.begin(), cursors.end());
  std::vector<I> columns(nnz);
  std::vector<T> values(nnz);
  visit_entries<UpLo>(A, [&](Eigen::Index row, Eigen::Index col, const T& value) {
    const std::int64_t place = cursors[row]++;
    columns[place] = static_cast<I>(col);
    values[place] = value;
  });
  return Csr<T, I>::from_vectors(exec, A.rows(), A.cols(), std::move(offsets), std::move(columns), std::move(values));
}

}  // namespace detail

/// Shares the entries of a dense matrix, array, Map, Ref or block, which must outlive the view and keep its size.
/// The view is read-only if x is. A temporary that owns its entries doesn't compile, nor does a formula: use
/// from_eigen.
template <detail::LaidOutAsDense X>
  requires detail::Borrowed<X>
auto view_eigen(const Executor& exec, X&& x) {
  using T = std::remove_cvref_t<X>::Scalar;
  return Dense<T>::view(exec, detail::with_access_of<X, T>(std::as_const(x).data()), x.rows(), x.cols(),
                        Strides{.row = x.rowStride(), .col = x.colStride()});
}

/// The same for a compressed row-major sparse matrix with 32- or 64-bit indices, whose pattern must then stay as it is.
template <detail::LaidOutAsCsr X>
  requires detail::Borrowed<X>
auto view_eigen(const Executor& exec, X&& A) {
  using Matrix = std::remove_cvref_t<X>;
  using T = Matrix::Scalar;
  const Matrix& matrix = A;
  if (!detail::is_whole_csr(exec, matrix)) {
    detail::refuse("this Eigen matrix can't be shared, as it ",
                   matrix.isCompressed() ? "is a vector or a part of another; copy it with from_eigen"
                                         : "isn't compressed; call makeCompressed(), or copy it with from_eigen");
  }
  return Csr<T, typename Matrix::StorageIndex>::view(exec, matrix.rows(), matrix.cols(), matrix.outerIndexPtr(),
                                                     matrix.innerIndexPtr(),
                                                     detail::with_access_of<X, T>(matrix.valuePtr()));
}

/// A copy on `exec` of any dense matrix or expression.
template <class X, Scalar T = typename X::Scalar>
Dense<T> from_eigen(const Executor& exec, const Eigen::DenseBase<X>& x) {
  auto on_host = Dense<T>::uninitialized(exec.is_gpu() ? Executor::cpu() : exec, x.rows(), x.cols());
  Eigen::MatrixX<T>::Map(on_host.data(), x.rows(), x.cols()) = x.derived().matrix();
  return exec.is_gpu() ? on_host.to(exec) : on_host;
}

/// A copy on `exec` of any sparse matrix or expression. `from_eigen<std::int64_t>` gives 64-bit indices.
template <Index I = std::int32_t, class X, Scalar T = typename X::Scalar>
Csr<T, I> from_eigen(const Executor& exec, const Eigen::EigenBase<X>& A) {
  return detail::copy_to_csr<I, detail::both_triangles>(exec, detail::stored(A.derived()));
}

/// A copy on the host, from any executor.
template <Scalar T>
Eigen::MatrixX<T> to_eigen(const Dense<T>& x) {
  const std::vector<T> entries = x.to_vector();
  return Eigen::MatrixX<T>::Map(entries.data(), x.rows(), x.cols());
}

/// A copy on the host of a matrix in any format, with repeats added up. `to_eigen<std::int64_t>` gives 64-bit indices.
template <Index I = std::int32_t, Scalar T>
Eigen::SparseMatrix<T, Eigen::ColMajor, I> to_eigen(const Sparse<T>& A) {
  const Csr<T, I> by_column = transpose(to_csr<I>(A));  // sorted, as Eigen requires
  const std::vector<I> offsets = by_column.row_offsets().to_vector();
  const std::vector<I> rows = by_column.columns().to_vector();
  const std::vector<T> values = by_column.values().to_vector();

  Eigen::SparseMatrix<T, Eigen::ColMajor, I> copy(A.rows(), A.cols());
  copy.reserve(by_column.nnz());
  for (std::int64_t col = 0; col < A.cols(); ++col) {
    copy.startVec(col);
    for (I k = offsets[col]; k < offsets[col + 1];) {
      const I row = rows[k];
      T& entry = copy.insertBack(row, col) = values[k++];
      while (k < offsets[col + 1] && rows[k] == row) entry += values[k++];
    }
  }
  copy.finalize();
  return copy;
}

}  // namespace krylith

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "krylith/array.hpp"
#include "krylith/kernel.hpp"
#include "krylith/sparse.hpp"

namespace krylith {
namespace detail {
template <class T, class I>
class CsrImpl;
}

/// One entry of a matrix. Indices start at 0.
template <Scalar T>
struct Triplet {
  std::int64_t row = 0;
  std::int64_t col = 0;
  T value = {};
};

/// A matrix in compressed sparse rows: row i holds entries row_offsets[i] up to row_offsets[i + 1] of `columns` and
/// `values`. Indices start at 0. A row's columns may be in any order, and repeated ones add up.
template <Scalar T, Index I = std::int32_t>
class Csr : public Sparse<T> {
 public:
  /// From entries on the host, in any order. Rows come out sorted, with repeats added up.
  static Csr from_triplets(const Executor& exec, std::int64_t rows, std::int64_t cols,
                           const std::vector<Triplet<T>>& triplets);

  /// Takes over the vectors on the host, and uploads them to a GPU.
  static Csr from_vectors(const Executor& exec, std::int64_t rows, std::int64_t cols, std::vector<I> row_offsets,
                          std::vector<I> columns, std::vector<T> values);

  /// Shares three arrays that are on one executor.
  static Csr from_arrays(std::int64_t rows, std::int64_t cols, Array<I> row_offsets, Array<I> columns, Array<T> values,
                         Validate validate = Validate::yes);

  /// A copy of a matrix in compressed sparse columns, whose arrays are in the executor's memory.
  static Csr from_csc(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* column_offsets,
                      const I* row_indices, const T* values, IndexBase base = IndexBase::zero);

  /// The caller's arrays, in the executor's memory. They must outlive the matrix and whatever shares them.
  static Csr view(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* row_offsets, const I* columns,
                  T* values, IndexBase base = IndexBase::zero, Validate validate = Validate::yes);

  /// The same, read-only.
  static Csr view(const Executor& exec, std::int64_t rows, std::int64_t cols, const I* row_offsets, const I* columns,
                  const T* values, IndexBase base = IndexBase::zero, Validate validate = Validate::yes);

  const Array<I>& row_offsets() const;
  const Array<I>& columns() const;

  /// The same arrays, multiplied by another kernel.
  Csr with_kernel(Kernel kernel, KernelOptions options = {}) const;

  /// The kernel at work: never `automatic`. `describe` says why it was chosen.
  Kernel kernel() const;

  /// A copy on `exec`, which chooses its kernel anew.
  Csr to(const Executor& exec) const;

 private:
  using Impl = detail::CsrImpl<detail::Native<T>, I>;
  explicit Csr(std::shared_ptr<Impl> impl);

  std::shared_ptr<Impl> csr_;
};

/// A copy of any matrix, without its padding. `to_csr<std::int64_t>(A)` gives 64-bit indices.
template <Index I = std::int32_t, Scalar T>
Csr<T, I> to_csr(const Sparse<T>& A);

/// A new matrix, whose rows are sorted by column.
template <Scalar T, Index I>
Csr<T, I> transpose(const Csr<T, I>& A);

template <Scalar T, Index I>
Csr<T, I> conjugate_transpose(const Csr<T, I>& A);

}  // namespace krylith

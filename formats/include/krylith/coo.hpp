#pragma once

#include <cstdint>
#include <vector>

#include "krylith/csr.hpp"

namespace krylith {

/// A matrix as a list: entry k is values[k], at (row_indices[k], columns[k]). Repeats add up.
/// Any order is allowed, but a list that is sorted by row multiplies several times faster.
template <Scalar T>
class Coo : public Sparse<T> {
 public:
  /// Takes over the vectors on the host, and uploads them to a GPU.
  static Coo from_vectors(const Executor& exec, std::int64_t rows, std::int64_t cols,
                          std::vector<std::int32_t> row_indices, std::vector<std::int32_t> columns,
                          std::vector<T> values);

  /// Shares three arrays that are on one executor.
  static Coo from_arrays(std::int64_t rows, std::int64_t cols, Array<std::int32_t> row_indices,
                         Array<std::int32_t> columns, Array<T> values, Validate validate = Validate::yes);

  /// The caller's arrays, in the executor's memory. They must outlive the matrix and whatever shares them.
  static Coo view(const Executor& exec, std::int64_t rows, std::int64_t cols, std::int64_t nnz,
                  const std::int32_t* row_indices, const std::int32_t* columns, T* values,
                  IndexBase base = IndexBase::zero, Validate validate = Validate::yes);

  /// The same, read-only.
  static Coo view(const Executor& exec, std::int64_t rows, std::int64_t cols, std::int64_t nnz,
                  const std::int32_t* row_indices, const std::int32_t* columns, const T* values,
                  IndexBase base = IndexBase::zero, Validate validate = Validate::yes);

  const Array<std::int32_t>& row_indices() const { return row_indices_; }
  const Array<std::int32_t>& columns() const { return columns_; }
  bool sorted_by_row() const { return sorted_by_row_; }

  /// A copy on `exec`.
  Coo to(const Executor& exec) const;

 private:
  friend struct detail::Access;
  Coo(Sparse<T>::Impl impl, Array<std::int32_t> row_indices, Array<std::int32_t> columns, bool sorted_by_row)
      : Sparse<T>(std::move(impl)),
        row_indices_(std::move(row_indices)),
        columns_(std::move(columns)),
        sorted_by_row_(sorted_by_row) {}

  Array<std::int32_t> row_indices_;
  Array<std::int32_t> columns_;
  bool sorted_by_row_;
};

/// A copy of any matrix, sorted by row.
template <Scalar T>
Coo<T> to_coo(const Sparse<T>& A);

template <Scalar T>
Coo<T> transpose(const Coo<T>& A) {
  return to_coo(transpose(to_csr(A)));
}

template <Scalar T>
Coo<T> conjugate_transpose(const Coo<T>& A) {
  return to_coo(conjugate_transpose(to_csr(A)));
}

}  // namespace krylith

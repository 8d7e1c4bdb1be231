#pragma once

#include <cstdint>

#include "krylith/csr.hpp"

namespace krylith {

/// A matrix whose rows are all padded to one width. Entry j of row i is at j * rows() + i of `columns` and `values`.
/// Padding follows a row's entries, has the column -1, and is never multiplied.
template <Scalar T>
class Ell : public Sparse<T> {
 public:
  std::int64_t width() const { return this->rows() == 0 ? 0 : columns_.size() / this->rows(); }
  const Array<std::int32_t>& columns() const { return columns_; }

  /// A copy on `exec`.
  Ell to(const Executor& exec) const;

 private:
  friend struct detail::Access;
  Ell(Sparse<T>::Impl impl, Array<std::int32_t> columns) : Sparse<T>(std::move(impl)), columns_(std::move(columns)) {}

  Array<std::int32_t> columns_;
};

/// A copy of any matrix, as wide as its longest row.
template <Scalar T>
Ell<T> to_ell(const Sparse<T>& A);

template <Scalar T>
Ell<T> transpose(const Ell<T>& A) {
  return to_ell(transpose(to_csr(A)));
}

template <Scalar T>
Ell<T> conjugate_transpose(const Ell<T>& A) {
  return to_ell(conjugate_transpose(to_csr(A)));
}

}  // namespace krylith

#pragma once

#include <cstdint>

#include "krylith/csr.hpp"

namespace krylith {

/// A matrix by its diagonals: values[d * rows() + i] is at (i, i + offsets[d]), and is ignored if that lies outside.
/// The zeros that fill a diagonal are multiplied like entries, so an infinite x gives NaNs there.
template <Scalar T>
class Dia : public Sparse<T> {
 public:
  /// In rising order: negative below the main diagonal.
  const Array<std::int32_t>& offsets() const { return offsets_; }

  /// A copy on `exec`.
  Dia to(const Executor& exec) const;

 private:
  friend struct detail::Access;
  Dia(Sparse<T>::Impl impl, Array<std::int32_t> offsets) : Sparse<T>(std::move(impl)), offsets_(std::move(offsets)) {}

  Array<std::int32_t> offsets_;
};

/// A copy of any matrix, with repeats added up.
template <Scalar T>
Dia<T> to_dia(const Sparse<T>& A);

template <Scalar T>
Dia<T> transpose(const Dia<T>& A) {
  return to_dia(transpose(to_csr(A)));
}

template <Scalar T>
Dia<T> conjugate_transpose(const Dia<T>& A) {
  return to_dia(conjugate_transpose(to_csr(A)));
}

}  // namespace krylith

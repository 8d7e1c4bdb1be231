#pragma once

#include "formats/sparse_impl.hpp"
#include "krylith/mirror.hpp"

namespace krylith::detail {

/// The whole matrix that one stored triangle stands for, as a copy that can follow its values.
template <Scalar T>
class MirroredCopy {
 public:
  /// Throws unless A is a square matrix in one process, with values in one triangle.
  MirroredCopy(const Operator<T>& A, Mirror mirror);

  const Csr<T>& matrix() const { return matrix_; }

  void follow_values();

 private:
  Operator<T> owner_;
  const SparseImpl<Native<T>>& triangle_;
  bool conjugates_;
  CsrPattern32 pattern_;
  Csr<T> matrix_;
};

/// A itself for Mirror::none.
template <Scalar T>
Operator<T> whole_matrix(const Operator<T>& A, Mirror mirror) {
  return mirror == Mirror::none ? A : MirroredCopy<T>(A, mirror).matrix();
}

}  // namespace krylith::detail

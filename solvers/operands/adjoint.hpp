#pragma once

#include "algebra/canonical_rows.hpp"

namespace krylith::detail {

/// What least squares needs beside A. A matrix's own transposed form would gather its values at every product.
template <Scalar T>
class Adjoint {
 public:
  /// Throws if A is an operator without an adjoint.
  explicit Adjoint(const Operator<T>& A);

  /// Takes A's present values.
  void follow_values() { stored_ ? follow_entries() : estimate_norm(); }

  const OperatorImpl<Native<T>>& matrix() const { return impl(matrix_); }
  double frobenius_norm() const { return norm_; }

  /// How unequal the lengths of A's rows or columns are. The test on the gradient is that much blinder to the short.
  double spread() const { return spread_; }

  /// Jacobi for A^H A, which scales A's columns to one length, or with `scales` false the identity. It follows the
  /// values too.
  Operator<T> preconditioner(bool scales);

 private:
  /// A^H, stored.
  struct Stored {
    explicit Stored(const Operator<T>& matrix) : A(matrix, "lsmr") {}

    CanonicalRows<Native<T>> A;
    CsrPattern32 pattern = transposed(A.pattern());
    Array<T> values = Array<T>::uninitialized(A.executor(), pattern.nnz());
  };

  void follow_entries();
  void estimate_norm();

  Operator<T> A_;
  std::unique_ptr<Stored> stored_;  ///< null if A has no entries
  Operator<T> matrix_;
  std::optional<Array<Native<T>>> factors_;
  double norm_ = 0;
  double spread_ = 1;
};

}  // namespace krylith::detail

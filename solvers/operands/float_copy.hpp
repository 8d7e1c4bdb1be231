#pragma once

#include "algebra/canonical_rows.hpp"

namespace krylith::detail {

template <Scalar T>
using InFloat = std::conditional_t<is_complex<T>, std::complex<float>, float>;

/// A in float for mixed precision, times a power of two that brings its entries near 1. It shares A's pattern.
template <Scalar T>
class FloatCopy {
 public:
  /// Throws unless A is a matrix.
  explicit FloatCopy(const Operator<T>& A);

  /// Takes A's present values.
  void follow_values();

  const Operator<InFloat<T>>& matrix() const { return matrix_; }
  double scale() const { return scale_; }

  /// A preconditioner for A as one for the copy, which must outlive it.
  Operator<InFloat<T>> adapt(const Operator<T>& M) const;

 private:
  CanonicalRows<Native<T>> A_;
  Array<InFloat<T>> values_;
  Operator<InFloat<T>> matrix_;
  double scale_ = 1;
};

}  // namespace krylith::detail

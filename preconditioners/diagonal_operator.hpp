#pragma once

#include <string>

#include "core/loops.hpp"
#include "core/operator_impl.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {

/// A preconditioner for A that scales each row by itself.
template <class T>
class DiagonalOperator : public OperatorImpl<T> {
 public:
  explicit DiagonalOperator(const OperatorImpl<T>& A) : OperatorImpl<T>(A.executor(), A.rows(), A.cols()) {
    if (A.rows() == A.cols()) return;
    throw InvalidArgument("A is " + std::to_string(A.rows()) + " x " + std::to_string(A.cols()) +
                          ", but a preconditioner needs a square matrix");
  }

  std::optional<Scaling<T>> as_scaling() const final { return scaling(); }
  void multiply(const Product<T>& product) const final {
    for_each(this->executor(), this->rows(), Scale<T>{scaling(), product});
  }

 private:
  virtual Scaling<T> scaling() const = 0;
};

}  // namespace krylith::detail

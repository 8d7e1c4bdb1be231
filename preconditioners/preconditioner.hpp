#pragma once

#include <string>

#include "core/operator/operator_impl.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {

template <class T>
void require_square(const OperatorImpl<T>& A) {
  if (A.rows() == A.cols()) return;
  throw InvalidArgument("A is " + std::to_string(A.rows()) + " x " + std::to_string(A.cols()) +
                        ", but a preconditioner needs a square matrix");
}

/// An operator of the same order as A, on its executor. For least squares, that order is A's columns.
template <class T>
class Preconditioner : public OperatorImpl<T> {
 public:
  explicit Preconditioner(const OperatorImpl<T>& A) : OperatorImpl<T>(A.executor(), A.rows(), A.cols()) {
    require_square(A);
  }
  Preconditioner(const Executor& exec, std::int64_t order) : OperatorImpl<T>(exec, order, order) {}
};

}  // namespace krylith::detail

#pragma once

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "core/operator/operator_impl.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {

template <class T>
void require_square(const OperatorImpl<T>& A, const char* user = "a preconditioner") {
  if (A.rows() == A.cols()) return;
  throw InvalidArgument("A is " + std::to_string(A.rows()) + " x " + std::to_string(A.cols()) + ", but " + user +
                        " needs a square matrix");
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

/// Constructs an Impl from A and the arguments. `activity` names that in an error, if the host's memory runs out.
template <template <class> class Impl, Scalar T, class... Arguments>
Operator<T> make_operator(std::string_view activity, const Operator<T>& A, const Arguments&... arguments) {
  return Access::make<Operator<T>>(
      with_host_memory(activity, [&] { return std::make_shared<Impl<Native<T>>>(A, arguments...); }));
}

}  // namespace krylith::detail

#include "krylith/identity.hpp"

#include "preconditioners/simple/diagonal_operator.hpp"

namespace krylith {

template <Scalar T>
Operator<T> identity(const Operator<T>& A) {
  using namespace detail;
  require_square(impl(A));
  return Access::make<Operator<T>>(with_host_memory("setting up the identity", [&] {
    return std::make_shared<DiagonalOperator<Native<T>>>(A.executor(), A.rows(), "none", std::nullopt);
  }));
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> identity(const Operator<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith

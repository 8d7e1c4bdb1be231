#include "krylith/identity.hpp"

#include "preconditioners/simple/diagonal_operator.hpp"

namespace krylith {
namespace detail {
namespace {

template <class T>
class Identity final : public DiagonalOperator<T> {
 public:
  explicit Identity(const Operator<Public<T>>& A) : DiagonalOperator<T>(impl(A)) {}
  std::string_view name() const override { return "none"; }

 private:
  Scaling<T> scaling() const override { return {}; }
};

}  // namespace
}  // namespace detail

template <Scalar T>
Operator<T> identity(const Operator<T>& A) {
  return detail::make_operator<detail::Identity>("setting up the identity", A);
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> identity(const Operator<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith

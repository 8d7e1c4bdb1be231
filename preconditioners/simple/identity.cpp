#include "krylith/identity.hpp"

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "preconditioners/simple/diagonal_operator.hpp"

namespace krylith {
namespace detail {
namespace {

template <class T>
class Identity final : public DiagonalOperator<T> {
 public:
  using DiagonalOperator<T>::DiagonalOperator;
  std::string_view name() const override { return "none"; }

 private:
  Scaling<T> scaling() const override { return {}; }
};

}  // namespace
}  // namespace detail

template <Scalar T>
Operator<T> identity(const Operator<T>& A) {
  return detail::with_host_memory("setting up the identity", [&] {
    return detail::Access::make<Operator<T>>(std::make_shared<detail::Identity<detail::Native<T>>>(detail::impl(A)));
  });
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> identity(const Operator<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith

#include "krylith/operator.hpp"

#include "core/callable.hpp"
#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/operator_impl.hpp"

namespace krylith {

template <Scalar T>
Operator<T>::Operator(const Executor& exec, std::int64_t rows, std::int64_t cols, Function function)
    : impl_(detail::make_callable<T>(exec, rows, cols, std::move(function))) {}

template <Scalar T>
Operator<T>::Operator(std::shared_ptr<detail::OperatorImpl<detail::Native<T>>> impl) : impl_(std::move(impl)) {}

template <Scalar T>
const Executor& Operator<T>::executor() const {
  return impl_->executor();
}

template <Scalar T>
std::int64_t Operator<T>::rows() const {
  return impl_->rows();
}

template <Scalar T>
std::int64_t Operator<T>::cols() const {
  return impl_->cols();
}

template <Scalar T>
std::string Operator<T>::name() const {
  return std::string(impl_->name());
}

template <Scalar T>
void Operator<T>::apply(const Dense<T>& x, Dense<T> y) const {
  apply(T{1}, x, T{0}, std::move(y));
}

template <Scalar T>
void Operator<T>::apply(T alpha, const Dense<T>& x, T beta, Dense<T> y) const {
  detail::check_product(executor(), rows(), cols(), {"x", x}, {"y", y});
  detail::check_writable({"y", y});
  if (rows() == 0) return;
  for (std::int64_t j = 0; j < x.cols(); ++j) {
    impl_->multiply({.x = detail::input(x).column(j),
                     .y = detail::output(y).column(j),
                     .alpha = detail::to_native(alpha),
                     .beta = detail::to_native(beta)});
  }
}

template <Scalar T>
void Operator<T>::refresh() {
  impl_->refresh();
}

#define KRYLITH_INSTANTIATE(T) template class Operator<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith

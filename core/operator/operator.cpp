#include "krylith/operator.hpp"

#include <fmt/format.h>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/operator/callable.hpp"
#include "core/operator/operator_impl.hpp"
#include "krylith/error.hpp"

namespace krylith {

void detail::refuse_transpose(std::string_view name) {
  throw InvalidArgument(fmt::format(
      "this needs a product with the transpose of a {} operator, which has none; give its constructor an `adjoint`",
      name));
}

namespace {

template <class T>
detail::Factor factor(const Operator<T>& A, Op op) {
  if (op == Op::none) return {"A", A.executor(), A.rows(), A.cols()};
  return {"A's transpose", A.executor(), A.cols(), A.rows()};
}

template <class T>
void multiply(const Operator<T>& A, detail::Form form, T alpha, const Dense<T>& x, T beta, Dense<T> y) {
  detail::check_writable({"y", y});
  form.conjugated &= is_complex<T>;
  const auto* B = form == detail::Form{} ? detail::impl(A).for_apply() : detail::impl(A).in_form(form);
  if (B == nullptr) {
    throw InvalidArgument(fmt::format(
        "this product transposes or conjugates A, which only a matrix allows, but A is a {} operator; make an "
        "operator for that form, and apply it",
        A.name()));
  }
  const detail::RowDistribution distribution = B->distribution();
  if (distribution.is_split()) distribution.require_same({{"the number of columns of x", std::to_string(x.cols())}});
  if ((y.rows() == 0 && !distribution.is_split()) || y.cols() == 0) return;
  const detail::BlockProduct<detail::Native<T>> product{detail::input(x), detail::output(y), x.cols(),
                                                        detail::to_native(alpha), detail::to_native(beta)};
  product.columns == 1 ? B->multiply(product.column(0)) : B->multiply_block(product);
}

}  // namespace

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
void Operator<T>::apply(const Dense<T>& x, Dense<T> y, Op op) const {
  apply(T{1}, x, T{0}, std::move(y), op);
}

template <Scalar T>
void Operator<T>::apply(T alpha, const Dense<T>& x, T beta, Dense<T> y, Op op) const {
  impl_->distribution().together([&] {
    detail::check_product(factor(*this, op), {"x", x}, {"y", y});
    multiply(*this, {.transposed = op != Op::none, .conjugated = op == Op::conjugate_transpose}, alpha, x, beta,
             std::move(y));
  });
}

template <Scalar T>
void Operator<T>::apply_right(const Dense<T>& x, Dense<T> y, Op op) const {
  apply_right(T{1}, x, T{0}, std::move(y), op);
}

template <Scalar T>
void Operator<T>::apply_right(T alpha, const Dense<T>& x, T beta, Dense<T> y, Op op) const {
  impl_->distribution().together([&] {
    detail::check_product({"x", x}, factor(*this, op), {"y", y});
    multiply(*this, {.transposed = op == Op::none, .conjugated = op == Op::conjugate_transpose}, alpha, x.transposed(),
             beta, y.transposed());
  });
}

template <Scalar T>
void Operator<T>::refresh() {
  impl_->distribution().together([&] { impl_->refresh(); });
}

#define KRYLITH_INSTANTIATE(T) template class Operator<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith

#include "krylith/operator.hpp"

#include <fmt/format.h>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"
#include "core/operator/callable.hpp"
#include "core/operator/conjugate.hpp"
#include "core/operator/operator_impl.hpp"
#include "krylith/error.hpp"

namespace krylith {

void detail::refuse_transpose(std::string_view name) {
  throw InvalidArgument(fmt::format(
      "this needs a product with the transpose of a {} operator, which has none; an operator of your own gets one "
      "from the hook `adjoint`",
      name));
}

namespace {

template <class T>
detail::Factor factor(const Operator<T>& A, Op op) {
  if (op == Op::none) return {"A", A.executor(), A.rows(), A.cols()};
  return {"A's transpose", A.executor(), A.cols(), A.rows()};
}

/// For an operator that has only its own product and its adjoint's. The other forms conjugate x and y around those.
template <class T>
void multiply_by_hooks(const detail::OperatorImpl<T>& A, detail::Form form, const detail::Product<T>& product) {
  using namespace detail;
  const auto multiply = [&](const Product<T>& plain) {
    form.transposed ? A.multiply_adjoint(plain) : A.multiply(plain);
  };
  if constexpr (is_complex<Public<T>>) {
    if (form.transposed != form.conjugated) {
      auto x = Array<T>::uninitialized(A.executor(), form.transposed ? A.rows() : A.cols());
      auto y = Array<T>::uninitialized(A.executor(), form.transposed ? A.cols() : A.rows());
      for_each(A.executor(), x.size(), Conjugate<T>{{product.x, {x.data()}}});
      multiply({.x = {x.data()}, .y = {y.data()}});
      return for_each(A.executor(), y.size(), Conjugate<T>{{{y.data()}, product.y, product.alpha, product.beta}});
    }
  }
  multiply(product);
}

template <class T>
void multiply(const Operator<T>& A, detail::Form form, T alpha, const Dense<T>& x, T beta, Dense<T> y) {
  detail::check_writable({"y", y});
  form.conjugated &= is_complex<T>;
  const detail::RowDistribution distribution = detail::impl(A).distribution();
  if (distribution.is_split()) distribution.require_same({{"the number of columns of x", std::to_string(x.cols())}});
  if ((y.rows() == 0 && !distribution.is_split()) || y.cols() == 0) return;
  const detail::BlockProduct<detail::Native<T>> product{detail::input(x), detail::output(y), x.cols(),
                                                        detail::to_native(alpha), detail::to_native(beta)};
  if (const auto* B = form == detail::Form{} ? detail::impl(A).for_apply() : detail::impl(A).in_form(form))
    return product.columns == 1 ? B->multiply(product.column(0)) : B->multiply_block(product);
  for (std::int64_t j = 0; j < product.columns; ++j) multiply_by_hooks(detail::impl(A), form, product.column(j));
}

}  // namespace

template <Scalar T>
Operator<T>::Operator(const Executor& exec, std::int64_t rows, std::int64_t cols, Function function)
    : Operator(exec, rows, cols, std::move(function), {}) {}

template <Scalar T>
Operator<T>::Operator(const Executor& exec, std::int64_t rows, std::int64_t cols, Function function, Hooks hooks)
    : impl_(std::make_shared<detail::Callable<detail::Native<T>>>(exec, rows, cols, std::move(function),
                                                                  std::move(hooks))) {}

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

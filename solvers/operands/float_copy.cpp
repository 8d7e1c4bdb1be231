#include "solvers/operands/float_copy.hpp"

#include "solvers/driver/check.hpp"
#include "solvers/operands/matrix_steps.hpp"
#include "solvers/operands/preconditioner_adapters.hpp"

namespace krylith::detail {
namespace {

template <Scalar T, class Narrow = Native<InFloat<T>>>
class AdaptedPreconditioner final : public WrappedPreconditioner<Narrow, T> {
 public:
  AdaptedPreconditioner(const Operator<T>& M, const FloatCopy<T>& copy)
      : WrappedPreconditioner<Narrow, T>(M), copy_(copy), vectors_(Dense<T>::zeros(M.executor(), M.rows(), 2)) {}

  void multiply(const Product<Narrow>& product) const override {
    const Block<Native<T>> wide = output(vectors_);
    convert(product.x.data, wide.column(0).data, 1);
    this->inner().multiply({.x = {wide.column(0).data}, .y = wide.column(1), .control = product.control});
    convert(wide.column(1).data, product.y.data, 1 / copy_.scale());
  }

 private:
  template <class From, class To>
  void convert(const From* from, To* to, double factor) const {
    for_each(this->executor(), this->rows(), TakeValues<From, To>{{from, nullptr, nullptr}, to, factor});
  }

  const FloatCopy<T>& copy_;
  mutable Dense<T> vectors_;
};

}  // namespace

template <Scalar T>
FloatCopy<T>::FloatCopy(const Operator<T>& A)
    : A_(A, "mixed precision"),
      values_(Array<InFloat<T>>::uninitialized(A.executor(), A_.pattern().nnz())),
      matrix_(csr_around(A_.pattern(), values_)) {
  follow_values();
}

template <Scalar T>
void FloatCopy<T>::follow_values() {
  scale_ = scale_for(frobenius_norm(A_) / std::sqrt(static_cast<long double>(A_.pattern().rows)));
  A_.copy_values(as_native(values_.data()), scale_);
}

template <Scalar T>
Operator<InFloat<T>> FloatCopy<T>::adapt(const Operator<T>& M) const {
  return Access::make<Operator<InFloat<T>>>(std::make_shared<AdaptedPreconditioner<T>>(M, *this));
}

template class FloatCopy<double>;
template class FloatCopy<std::complex<double>>;

}  // namespace krylith::detail

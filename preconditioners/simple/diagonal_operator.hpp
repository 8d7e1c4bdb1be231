#pragma once

#include "core/loops/loops.hpp"
#include "preconditioners/preconditioner.hpp"

namespace krylith::detail {

/// Over rows: a product with the conjugate of a diagonal matrix.
template <class T>
struct ScaleByConjugate {
  Scaling<T> scaling;
  Product<T> product;

  constexpr void operator()(std::int64_t i) const { product.store(i, conj(scaling(i, conj(product.x[i])))); }
};

/// A preconditioner that scales each row by itself. Without factors it is the identity.
template <class T>
class DiagonalOperator : public Preconditioner<T> {
 public:
  DiagonalOperator(const Executor& exec, std::int64_t order, std::string_view name, std::optional<Array<T>> factors)
      : Preconditioner<T>(exec, order), factors_(std::move(factors)), name_(name) {}

  std::string_view name() const final { return name_; }
  OperatorTraits traits() const override { return {.suits_cg = true}; }
  std::optional<Scaling<T>> as_scaling() const final { return scaling(); }
  void multiply(const Product<T>& product) const final {
    for_each(this->executor(), this->rows(), Scale<T>{scaling(), product});
  }
  void multiply_adjoint(const Product<T>& product) const final {
    for_each(this->executor(), this->rows(), ScaleByConjugate<T>{scaling(), product});
  }

 protected:
  std::optional<Array<T>> factors_;

 private:
  Scaling<T> scaling() const { return {factors_ ? factors_->data() : nullptr}; }

  std::string_view name_;
};

}  // namespace krylith::detail

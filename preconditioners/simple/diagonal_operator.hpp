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

/// A preconditioner for A that scales each row by itself.
template <class T>
class DiagonalOperator : public Preconditioner<T> {
 public:
  using Preconditioner<T>::Preconditioner;

  OperatorTraits traits() const override { return {.suits_cg = true}; }
  std::optional<Scaling<T>> as_scaling() const final { return scaling(); }
  void multiply(const Product<T>& product) const final {
    for_each(this->executor(), this->rows(), Scale<T>{scaling(), product});
  }
  void multiply_adjoint(const Product<T>& product) const final {
    for_each(this->executor(), this->rows(), ScaleByConjugate<T>{scaling(), product});
  }

 private:
  virtual Scaling<T> scaling() const = 0;
};

}  // namespace krylith::detail

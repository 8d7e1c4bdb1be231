#pragma once

#include "core/loops/loops.hpp"
#include "preconditioners/preconditioner.hpp"

namespace krylith::detail {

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

 private:
  virtual Scaling<T> scaling() const = 0;
};

}  // namespace krylith::detail

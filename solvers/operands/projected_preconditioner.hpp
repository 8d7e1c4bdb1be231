#pragma once

#include "solvers/operands/projector.hpp"
#include "solvers/operands/wrapped_preconditioner.hpp"

namespace krylith::detail {

/// M between two projections. Where A is singular only to a few digits, multigrid would otherwise magnify the null
/// space by the inverse of that error.
template <Scalar T>
class ProjectedPreconditioner final : public WrappedPreconditioner<Native<T>, T> {
 public:
  /// The projector must outlive this.
  ProjectedPreconditioner(const Operator<T>& M, const Projector<T>& projector)
      : WrappedPreconditioner<Native<T>, T>(M),
        projector_(projector),
        input_(Array<T>::uninitialized(M.executor(), M.rows())) {}

  void multiply(const Product<Native<T>>& product) const override { apply(&Inner::multiply, product); }
  void multiply_adjoint(const Product<Native<T>>& product) const override { apply(&Inner::multiply_adjoint, product); }

 private:
  using Inner = OperatorImpl<Native<T>>;

  void apply(void (Inner::*form)(const Product<Native<T>>&) const, const Product<Native<T>>& product) const {
    copy_bytes(this->executor(), product.x.data, this->executor(), input_.data(), input_.size() * sizeof(T));
    projector_.project(input_.data());
    (this->inner().*form)({.x = {as_native(input_.data())}, .y = product.y, .control = product.control});
    projector_.project(as_public(product.y.data));
  }

  const Projector<T>& projector_;
  mutable Array<T> input_;
};

}  // namespace krylith::detail

#pragma once

#include "core/operator_impl.hpp"
#include "solvers/projector.hpp"

namespace krylith::detail {

/// M between two projections, for a solver's own products. Where A is singular only to a few digits, multigrid would
/// otherwise magnify the null space by the inverse of that error.
template <Scalar T>
class ProjectedPreconditioner final : public OperatorImpl<Native<T>> {
 public:
  /// Both must outlive this.
  ProjectedPreconditioner(const OperatorImpl<Native<T>>& M, const Projector<T>& projector)
      : OperatorImpl<Native<T>>(M.executor(), M.rows(), M.cols()),
        M_(M),
        projector_(projector),
        input_(Array<T>::uninitialized(M.executor(), M.rows())) {}

  std::string_view name() const override { return M_.name(); }
  bool is_costly() const override { return M_.is_costly(); }
  double magnification() const override { return M_.magnification(); }

  void multiply(const Product<Native<T>>& product) const override {
    copy_bytes(M_.executor(), product.x.data, M_.executor(), input_.data(), input_.size() * sizeof(T));
    projector_.project(input_.data());
    M_.multiply({.x = {as_native(input_.data())}, .y = product.y, .control = product.control});
    projector_.project(as_public(product.y.data));
  }

 private:
  const OperatorImpl<Native<T>>& M_;
  const Projector<T>& projector_;
  mutable Array<T> input_;
};

}  // namespace krylith::detail

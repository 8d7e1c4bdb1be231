#pragma once

#include "core/operator/operator_impl.hpp"
#include "solvers/operands/projector.hpp"

// What a solver puts around a preconditioner.

namespace krylith::detail {

/// M as all of A's ranks agree to see it, so that they take the same steps and report the same. M itself if A isn't
/// split.
template <Scalar T>
Operator<T> agreed_preconditioner(const Operator<T>& A, const Operator<T>& M);

/// The caller's preconditioner. If that is a diagonal CSR matrix, as Jacobi is often written, then in a form that a
/// method folds into its own passes. It shares M's values.
template <Scalar T>
Operator<T> folded_if_diagonal(const Operator<T>& M);

/// An operator on T that does more around each product of M, and otherwise is M. It serves a solver's own products,
/// which are plain and contiguous.
template <class T, Scalar Inner>
class WrappedPreconditioner : public OperatorImpl<T> {
 public:
  explicit WrappedPreconditioner(const Operator<Inner>& M) : OperatorImpl<T>(M.executor(), M.rows(), M.cols()), M_(M) {}

  std::string_view name() const final { return inner().name(); }
  OperatorTraits traits() const final { return inner().traits(); }
  void refresh() final { M_.refresh(); }
  void keep_packed(bool wanted) final { impl(M_).keep_packed(wanted); }

 protected:
  const OperatorImpl<Native<Inner>>& inner() const { return impl(M_); }

 private:
  Operator<Inner> M_;
};

/// M^H.
template <Scalar T>
class AdjointPreconditioner final : public WrappedPreconditioner<Native<T>, T> {
 public:
  using WrappedPreconditioner<Native<T>, T>::WrappedPreconditioner;

  void multiply(const Product<Native<T>>& product) const override { this->inner().multiply_adjoint(product); }
  void multiply_adjoint(const Product<Native<T>>& product) const override { this->inner().multiply(product); }
};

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

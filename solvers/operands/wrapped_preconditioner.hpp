#pragma once

#include "core/operator/operator_impl.hpp"

namespace krylith::detail {

/// An operator on T that does more around each product of M, and otherwise is M. It serves a solver's own products,
/// which are plain and contiguous.
template <class T, Scalar Inner>
class WrappedPreconditioner : public OperatorImpl<T> {
 public:
  explicit WrappedPreconditioner(const Operator<Inner>& M) : OperatorImpl<T>(M.executor(), M.rows(), M.cols()), M_(M) {}

  std::string_view name() const final { return inner().name(); }
  OperatorTraits traits() const final { return inner().traits(); }
  void refresh() final { M_.refresh(); }

 protected:
  const OperatorImpl<Native<Inner>>& inner() const { return impl(M_); }

 private:
  Operator<Inner> M_;
};

}  // namespace krylith::detail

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
  bool calls_user() const final { return inner().calls_user(); }
  bool is_costly() const final { return inner().is_costly(); }
  double magnification() const final { return inner().magnification(); }
  double hidden_condition() const final { return inner().hidden_condition(); }
  std::vector<std::string> warnings() const final { return inner().warnings(); }
  void refresh() final { M_.refresh(); }

 protected:
  const OperatorImpl<Native<Inner>>& inner() const { return impl(M_); }

 private:
  Operator<Inner> M_;
};

}  // namespace krylith::detail

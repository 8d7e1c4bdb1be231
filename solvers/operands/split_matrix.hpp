#pragma once

#include <functional>
#include <memory>

#include "krylith/solve_options.hpp"
#include "preconditioners/split/split_rows.hpp"
#include "solvers/operands/method_matrix.hpp"

namespace krylith::detail {

/// What a solver asks of a square matrix whose rows are split over ranks. All ranks make each call together.
template <class T>
class SplitMatrix : public OperatorImpl<T>, public Entries<T>, public SplitRows<T> {
 public:
  using Handle = Operator<Public<T>>;

  /// A preconditioner for one rank's subdomain, given that and the options as they apply to its rows.
  using MakeLocal = std::function<Handle(const Handle& subdomain, const SolveOptions& options)>;

  using OperatorImpl<T>::OperatorImpl;

  /// Null unless A is one.
  static const SplitMatrix* behind(const Handle& A) { return dynamic_cast<const SplitMatrix*>(&impl(A)); }

  /// Another of its kind, which shares the sorted rows. It needs a `refresh` when their values change.
  virtual Handle like(const structure::Matrix<Public<T>>& rows) const = 0;

  /// A column with the other ranks' entries that `own_rows` multiplies.
  virtual Dense<Public<T>> with_ghosts(Column<const T> x) const = 0;

  /// What a method with this preconditioner multiplies by. The matrix must outlive it, and be refreshed first.
  virtual std::unique_ptr<MethodMatrix<T>> for_method(const SolveOptions& options, const OperatorImpl<T>& M) const = 0;

  virtual Handle schwarz(const MakeLocal& make_local, const SolveOptions& options) const = 0;

  const Entries<T>* entries() const final { return this; }
};

/// A square matrix that a solver takes, on the same ranks as `model`.
template <Scalar T>
Operator<T> square_like(const Operator<T>& model, const structure::Matrix<T>& rows) {
  const auto* split = SplitMatrix<Native<T>>::behind(model);
  return split != nullptr ? split->like(rows) : rows.csr();
}

}  // namespace krylith::detail

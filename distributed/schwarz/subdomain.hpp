#pragma once

#include "distributed/matrix/split_csr.hpp"
#include "distributed/schwarz/overlap.hpp"

namespace krylith::detail::distributed {

/// The matrix of an Overlap, and the way of vectors into it and out of it.
template <class T>
class Subdomain {
 public:
  Subdomain(const SplitCsr<T>& A, Overlap overlap);

  const Csr<Public<T>>& matrix() const { return matrix_; }

  /// Takes the ranks' values anew.
  void refresh();

  /// Vectors on this rank's rows, with their ghost rows added.
  AmgOptions::Vectors extended(const AmgOptions::Vectors& vectors) const;

  /// y += the sum over all ranks of R^T W M W R x, or with M^H. M is null on a rank without rows.
  void add_solution(const OperatorImpl<T>* M, const T* x, T* y, bool adjoint);

 private:
  const SplitCsr<T>& A_;
  Overlap overlap_;
  Halo<T> row_halo_;
  Halo<T> entry_halo_;
  Csr<Public<T>> matrix_;
  Array<Real<T>> weights_;
  Array<T> vectors_;  ///< M's input, then its output
};

}  // namespace krylith::detail::distributed

#pragma once

#include "distributed/matrix/split_csr.hpp"
#include "distributed/schwarz/aggregates.hpp"

namespace krylith::detail::distributed {

/// Q = P (P^H A P)^-1 P^H, where P has the vectors of all ranks' aggregates (Nicolaides, 1987). The middle factor is
/// small, and its input passes through the host anyway, so every rank factorises and solves it there.
template <class T>
class CoarseSpace {
 public:
  CoarseSpace(const SplitCsr<T>& A, Aggregates aggregates);

  void refresh() { inverse_ = factorised(); }

  /// y += Q x, or Q^H x.
  void add_correction(const T* x, T* y, bool adjoint);

 private:
  using Matrix = Csr<Public<T>>;

  Matrix prolongation() const;
  std::vector<Triplet<Public<T>>> own_coarse_entries() const;
  Operator<Public<T>> factorised() const;

  const SplitCsr<T>& A_;
  Aggregates aggregates_;
  Matrix prolongation_;
  Matrix restriction_;
  Operator<Public<T>> inverse_;
  Array<T> own_part_;
  std::vector<T> input_;
  std::vector<T> output_;
};

}  // namespace krylith::detail::distributed

#include "preconditioners/split/repartitioned.hpp"

#include "algebra/host_rows.hpp"

namespace krylith::detail {

template <class T>
void require_finite(const CanonicalRows<T>& A, std::string_view user) {
  const Flagged faults = reduce(A.executor(), A.pattern().nnz(), FindNonFinite<T>{A.values()});
  if (faults.count == 0) return;
  const std::vector<std::int32_t> offsets = A.pattern().offsets.to_vector();
  factor::refuse_non_finite(
      user, A.ghosts().first() + (std::ranges::upper_bound(offsets, faults.first) - offsets.begin() - 1));
}

template <class T>
Repartitioned<T>::Repartitioned(CanonicalRows<T> A, std::shared_ptr<const structure::Repartition> repartition,
                                std::string_view user, const Make& make)
    : Preconditioner<T>(A.executor(), A.pattern().rows),
      A_(std::move(A)),
      repartition_(std::move(repartition)),
      user_(user),
      moved_(repartition_->moved_matrix(finite_values())),
      M_(make({moved_.csr(), user, moved_.ghosts})),
      halo_(this->executor(), repartition_->routes()),
      vectors_(Array<T>::uninitialized(this->executor(), 2 * moved_.rows() + this->rows())) {
  // A solver that has stopped may skip M's product.
  fill_adjacent(this->executor(), vectors_.data(), vectors_.size(), 0);
}

/// Here a row still has the caller's number.
template <class T>
Array<Public<T>> Repartitioned<T>::finite_values() const {
  require_finite(A_, user_);
  return A_.values_in_order();
}

template <class T>
void Repartitioned<T>::refresh() {
  repartition_->move_values(finite_values(), moved_.values);
  M_.refresh();
}

template <class T>
void Repartitioned<T>::apply(const Product<T>& product, bool adjoint) const {
  const Executor& exec = this->executor();
  const std::int64_t n = moved_.rows();
  const std::int32_t* const order = repartition_->order().data();
  T* const x = vectors_.data();
  T* const y = x + n;
  T* const result = y + n;
  halo_.fetch(product.x);
  for_each(exec, n, GatherAt<T>{{halo_.ghosts()}, order, x});
  if (const OperatorImpl<T>& M = impl(M_); n > 0 || M.distribution().is_split()) {
    const Product<T> moved{.x = {x}, .y = {y}, .control = product.control};
    adjoint ? M.multiply_adjoint(moved) : M.multiply(moved);
  }
  for_each(exec, n, Scatter<T>{y, order, halo_.ghosts()});
  fill_adjacent(exec, result, this->rows(), 0);
  halo_.add_back(result);
  for_each(exec, this->rows(), Scale<T>{{}, {{result}, product.y, product.alpha, product.beta}});
}

#define KRYLITH_INSTANTIATE(T)             \
  template class Repartitioned<Native<T>>; \
  template void require_finite(const CanonicalRows<Native<T>>&, std::string_view);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail

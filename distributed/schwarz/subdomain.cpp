#include "distributed/schwarz/subdomain.hpp"

#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"
#include "distributed/schwarz/subdomain_steps.hpp"
#include "distributed/schwarz/weights.hpp"
#include "formats/sparse_impl.hpp"

namespace krylith::detail::distributed {

template <class T>
Subdomain<T>::Subdomain(const SplitCsr<T>& A, Overlap overlap)
    : A_(A),
      overlap_(std::move(overlap)),
      row_halo_(A.executor(), overlap_.rows),
      entry_halo_(A.executor(), overlap_.entries),
      matrix_(csr_around(overlap_.pattern, Array<Public<T>>::uninitialized(A.executor(), overlap_.pattern.nnz()))),
      weights_(Array<Real<T>>::uninitialized(A.executor(), 0)),
      vectors_(Array<T>::uninitialized(A.executor(), 2 * matrix_.rows())) {
  refresh();
  const std::vector<double> weights = subdomain_weights(
      overlap_, HostCsr(on_host(csr_around(A.pattern().all, A.values()))), HostCsr(on_host(matrix_)), A.executor());
  weights_ = Array<Real<T>>::from_vector(A.executor(), {weights.begin(), weights.end()});
}

template <class T>
void Subdomain<T>::refresh() {
  const T* own = as_native(A_.values().data());
  entry_halo_.fetch({own});
  for_each(A_.executor(), matrix_.nnz(),
           TakeSubdomainValues<T>{own, A_.values().size(), entry_halo_.ghosts(), overlap_.sources.data(),
                                  as_native(matrix_.values().data())});
}

template <class T>
AmgOptions::Vectors Subdomain<T>::extended(const AmgOptions::Vectors& vectors) const {
  const auto extend = [&]<class V>(const Dense<V>& block) -> AmgOptions::Vectors {
    std::vector<V> all;
    for (std::int64_t j = 0; j < block.cols(); ++j) {
      const std::vector<V> own = block.column(j).to_vector();
      const std::vector<V> ghosts = overlap_.rows.fetch([&](std::int32_t i) { return own[i]; });
      const auto first = all.insert(all.end(), ghosts.begin(), ghosts.end());
      all.insert(first + overlap_.below, own.begin(), own.end());
    }
    return Dense<V>::from_vector(block.executor(), std::move(all), block.cols());
  };
  return std::visit(extend, vectors);
}

template <class T>
void Subdomain<T>::add_solution(const OperatorImpl<T>* M, const T* x, T* y, bool adjoint) {
  const std::int64_t order = weights_.size();
  const SubdomainRows<T> rows{overlap_.below, A_.rows(), weights_.data(), row_halo_.ghosts()};
  T* const input = vectors_.data();
  T* const output = input + order;
  row_halo_.fetch({x});
  for_each(A_.executor(), order, EnterSubdomain<T>{rows, x, input});
  const Product<T> product{.x = {input}, .y = {output}};
  if (M != nullptr) adjoint ? M->multiply_adjoint(product) : M->multiply(product);
  for_each(A_.executor(), order, LeaveSubdomain<T>{rows, output, y});
  row_halo_.add_back(y);
}

#define KRYLITH_INSTANTIATE(T) template class Subdomain<Native<T>>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::distributed

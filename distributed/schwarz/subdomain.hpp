#pragma once

#include "core/loops/loops.hpp"
#include "distributed/matrix/split_csr.hpp"
#include "distributed/schwarz/overlap.hpp"
#include "distributed/schwarz/subdomain_steps.hpp"

namespace krylith::detail::distributed {

/// The matrix of an Overlap, and the way of vectors into it and out of it.
template <class T>
class Subdomain {
 public:
  Subdomain(const SplitCsr<T>& A, Overlap overlap)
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

  const Csr<Public<T>>& matrix() const { return matrix_; }

  /// Takes the ranks' values anew.
  void refresh() {
    const T* own = as_native(A_.values().data());
    entry_halo_.fetch({own});
    for_each(A_.executor(), matrix_.nnz(),
             TakeSubdomainValues<T>{own, A_.values().size(), entry_halo_.ghosts(), overlap_.sources.data(),
                                    as_native(matrix_.values().data())});
  }

  /// Vectors on this rank's rows, with their ghost rows added.
  AmgOptions::Vectors extended(const AmgOptions::Vectors& vectors) const {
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

  /// y += the sum over all ranks of R^T W M W R x, or with M^H. M is null on a rank without rows.
  void add_solution(const OperatorImpl<T>* M, const T* x, T* y, bool adjoint) {
    const std::int64_t order = weights_.size();
    const SubdomainRows<T> rows{overlap_.below, A_.rows(), weights_.data(), row_halo_.ghosts()};
    T* const input = vectors_.data();
    T* const output = input + order;
    row_halo_.fetch({x});
    for_each(A_.executor(), order, RestrictToSubdomain<T>{rows, x, input});
    const Product<T> product{.x = {input}, .y = {output}};
    if (M != nullptr) adjoint ? M->multiply_adjoint(product) : M->multiply(product);
    for_each(A_.executor(), order, ProlongFromSubdomain<T>{rows, output, y});
    row_halo_.add_back(y);
  }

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

#pragma once

#include "direct/factorisation.hpp"
#include "distributed/matrix/split_csr.hpp"
#include "distributed/schwarz/aggregates.hpp"

namespace krylith::detail::distributed {

/// Q = P (P^H A P)^-1 P^H, where P has the vectors of all ranks' aggregates (Nicolaides, 1987). The middle factor is
/// small, and its input passes through the host anyway, so every rank factorises and solves it there.
template <class T>
class CoarseSpace {
 public:
  CoarseSpace(const SplitCsr<T>& A, Aggregates aggregates)
      : A_(A),
        aggregates_(std::move(aggregates)),
        prolongation_(prolongation()),
        restriction_(transpose(prolongation_)),
        inverse_(factorised()),
        own_part_(Array<T>::uninitialized(A.executor(), restriction_.rows())),
        input_(inverse_.rows()),
        output_(inverse_.rows()) {}

  void refresh() { inverse_ = factorised(); }

  /// y += Q x, or Q^H x.
  void add_correction(const T* x, T* y, bool adjoint) {
    const Executor host = inverse_.executor();
    const std::int64_t first = aggregates_.partition.first() * aggregates_.width();
    const std::size_t bytes = own_part_.size() * sizeof(T);
    if (bytes > 0) impl(restriction_).multiply({.x = {x}, .y = {own_part_.data()}});
    copy_bytes(A_.executor(), own_part_.data(), host, input_.data() + first, bytes);
    A_.ranks().all_gather_in_place(input_.data(), aggregates_.width() * sizeof(T), aggregates_.partition.starts());
    if (bytes == 0) return;
    const Product<T> product{.x = {input_.data()}, .y = {output_.data()}};
    adjoint ? impl(inverse_).multiply_adjoint(product) : impl(inverse_).multiply(product);
    copy_bytes(host, output_.data() + first, A_.executor(), own_part_.data(), bytes);
    impl(prolongation_).multiply({.x = {own_part_.data()}, .y = {y}, .beta = 1});
  }

 private:
  using Matrix = Csr<Public<T>>;

  Matrix prolongation() const {
    const std::int64_t width = aggregates_.width();
    GrowingPattern pattern;
    std::vector<Public<T>> values;
    for (std::int64_t i = 0; i < A_.rows(); ++i) {
      for (std::int64_t v = 0; v < width && aggregates_.of_row[i] >= 0; ++v) {
        pattern.add((aggregates_.of_row[i] - aggregates_.partition.first()) * width + v);
        values.push_back(static_cast<Real<T>>(aggregates_.vectors[v][i]));
      }
      pattern.end_row();
    }
    return csr_around(pattern.finish(A_.executor(), aggregates_.partition.count() * width),
                      Array<Public<T>>::from_vector(A_.executor(), std::move(values)));
  }

  /// This rank's rows of P^H A P.
  std::vector<Triplet<Public<T>>> own_coarse_entries() const {
    const auto& [partition, of_row, vectors] = aggregates_;
    const Indices offsets = on_host(A_.pattern().all.offsets);
    const Indices columns = on_host(A_.pattern().all.columns);
    const Array<Public<T>> values = on_host(A_.values());
    const std::int64_t width = aggregates_.width();
    const std::int64_t first = partition.first() * width;
    const std::int64_t order = partition.total() * width;

    std::vector<Wide<T>> sums(partition.count() * width * order, Wide<T>{0});
    std::vector<double> sizes(partition.count() * width);
    for (std::int64_t i = 0; i < A_.rows(); ++i) {
      for (std::int64_t u = 0; u < width && of_row[i] >= 0; ++u) {
        const std::int64_t row = of_row[i] * width + u - first;
        for (std::int32_t k = offsets.data()[i]; k < offsets.data()[i + 1]; ++k) {
          const std::int32_t j = columns.data()[k];
          const Wide<T> term = vectors[u][i] * wide(to_native(values.data()[k]));
          for (std::int64_t v = 0; v < width && of_row[j] >= 0; ++v)
            sums[row * order + of_row[j] * width + v] += vectors[v][j] * term;
          if (j == i) sizes[row] += vectors[u][i] * real(term);
        }
      }
    }

    std::vector<Triplet<Public<T>>> entries;
    for (std::int64_t row = 0; row < std::ssize(sizes); ++row) {
      // The shift keeps the factors of a singular A from magnifying rounding without bound. A zero vector needs any
      // pivot.
      Wide<T>& diagonal = sums[row * order + first + row];
      diagonal += sizes[row] == 0 ? 1 : std::pow(epsilon<T>, 0.6) * sizes[row];
      for (std::int64_t column = 0; column < order; ++column) {
        if (const auto sum = static_cast<T>(sums[row * order + column]); sum != T{0})
          entries.push_back({first + row, column, to_public(sum)});
      }
    }
    return entries;
  }

  Operator<Public<T>> factorised() const {
    const std::vector<Triplet<Public<T>>> all = all_gathered(A_.ranks(), own_coarse_entries());
    const std::int64_t order = aggregates_.partition.total() * aggregates_.width();
    return factor::factorise<Public<T>>(Matrix::from_triplets(Executor::cpu(1), order, order, all), {});
  }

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

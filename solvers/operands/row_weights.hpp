#pragma once

#include <cmath>
#include <cstdint>

#include "core/operator/operator_impl.hpp"
#include "krylith/array.hpp"

namespace krylith::detail {

/// The diagonal W that equilibrates A's rows, as kernels see it. Without values it is the identity.
struct WeightsView {
  const double* values = nullptr;
  double of_empty_rows = 1;

  constexpr bool is_empty(std::int64_t row) const { return values != nullptr && values[row] == 0; }
  constexpr double operator[](std::int64_t row) const {
    return values == nullptr ? 1 : (values[row] == 0 ? of_empty_rows : values[row]);
  }
};

/// For an operator without entries: the inverse of each row's 2-norm, roughly, from a few products.
template <class T>
RowStatistics estimate_weights(const OperatorImpl<T>& A, double* weights);

/// The inverse of the largest magnitude in each row of A, and what else the pass that finds them shows.
class RowWeights {
 public:
  /// A caller's function has no weights.
  template <class T>
  explicit RowWeights(const OperatorImpl<T>& A)
      : exist_(A.entries() != nullptr || A.traits().is_composed),
        values_(Array<double>::uninitialized(A.executor(), exist_ ? A.rows() : 0)),
        rows_(static_cast<double>(A.distribution().all_rows)) {}

  /// Before each solve, since A's values may change without a refresh.
  template <class T>
  void follow_values(const OperatorImpl<T>& A) {
    if (exist_)
      statistics_ =
          A.entries() != nullptr ? A.entries()->weigh_rows(values_.data()) : estimate_weights(A, values_.data());
  }

  bool exist() const { return exist_; }
  WeightsView view() const { return {exist_ ? values_.data() : nullptr, typical_weight()}; }

  /// The root mean square of the weights, which goes by the light rows.
  double typical_weight() const {
    const auto weight = static_cast<double>(statistics_.weights.value() / std::sqrt(filled_rows()));
    return std::isnormal(weight) ? weight : 1;
  }

  /// How unequal the rows' sizes are: 1 if all are alike, and large if even a few stand out.
  double spread() const {
    const auto spread = static_cast<double>(statistics_.sizes.value() * statistics_.weights.value() / filled_rows());
    return spread > 1 ? spread : 1;
  }

  /// Beyond this spread, a plain norm says too little about the light rows for a method to steer by.
  bool are_uneven() const { return spread() > 100; }

  /// The norm of the rows' sizes.
  long double size() const { return statistics_.sizes.value(); }

  /// |W A|_F.
  double equilibrated_norm() const { return std::sqrt(statistics_.squares); }

  const RowStatistics& statistics() const { return statistics_; }
  double rows() const { return rows_; }

  /// Whether A has a positive diagonal, and values on only one side of it.
  bool show_one_triangle() const {
    return statistics_.positive == rows_ && (statistics_.lower > 0) != (statistics_.upper > 0);
  }

 private:
  double filled_rows() const { return rows_ - statistics_.empty; }

  bool exist_;
  Array<double> values_;
  RowStatistics statistics_;
  double rows_;
};

}  // namespace krylith::detail

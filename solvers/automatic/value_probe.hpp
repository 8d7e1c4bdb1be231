#pragma once

#include <optional>

#include "core/loops/loops.hpp"
#include "preconditioners/vectors.hpp"
#include "solvers/operands/linear_system.hpp"
#include "solvers/sequence/steps.hpp"

namespace krylith::detail {

/// A's product with a fixed random vector, which shows how far its values move.
template <Scalar T>
class ValueProbe {
 public:
  explicit ValueProbe(const Operator<T>& A) : product_(Dense<T>::uninitialized(A.executor(), A.rows())) {
    impl(A).for_solve()->multiply(
        {.x = input(random_vectors<T>(A.executor(), A.cols())).column(0), .y = output(product_).column(0)});
  }

  /// On equilibrated rows, and relative to their sizes.
  double change_since(const ValueProbe& earlier, const RowWeights& weights) const {
    const Dense<T> difference = product_.clone();
    axpy(T{-1}, earlier.product_, difference);
    const auto square = [&](const Dense<T>& v) {
      return reduce(v.executor(), v.rows(), TakeWeightedDots<Native<T>>{input(v).column(0), weights.view()}).square;
    };
    return std::sqrt(square(difference) / square(product_));
  }

 private:
  Dense<T> product_;
};

}  // namespace krylith::detail

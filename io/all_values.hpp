#pragma once

#include <vector>

#include "krylith/csr.hpp"

namespace krylith::detail {

/// Of a matrix on the host, column after column, zeros included.
template <Scalar T, Index I>
std::vector<T> all_values(const Csr<T, I>& A) {
  const I* offsets = A.row_offsets().data();
  std::vector<T> values(A.rows() * A.cols());
  for (std::int64_t i = 0; i < A.rows(); ++i) {
    for (I k = offsets[i]; k < offsets[i + 1]; ++k) {
      T& value = values[A.columns().data()[k] * A.rows() + i];
      value = value == T{0} ? A.values().data()[k] : value + A.values().data()[k];  // a sum would lose a zero's sign
    }
  }
  return values;
}

}  // namespace krylith::detail

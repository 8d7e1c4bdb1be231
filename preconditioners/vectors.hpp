#pragma once

#include "core/loops/fill.hpp"
#include "core/numbers/hash.hpp"
#include "formats/sparse_impl.hpp"
#include "krylith/algebra.hpp"
#include "krylith/dense.hpp"

// Vectors and simple matrices that set-ups start from.

namespace krylith::detail {

/// Between 0.5 and 1.5 in size, with either sign.
KRYLITH_PORTABLE double random_factor(std::int64_t row) {
  const double u = 2 * to_unit_interval(mix(row)) - 1;
  return u + (u < 0 ? -0.5 : 0.5);
}

template <class T>
struct FillAtRandom {
  std::int64_t first_row;
  T* x;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const { x[i] = static_cast<Real<T>>(random_factor(first_row + i)); }
};

/// The same for the same size.
template <Scalar T>
Dense<T> random_vectors(const Executor& exec, std::int64_t rows, std::int64_t cols = 1, std::int64_t first_row = 0) {
  auto x = Dense<T>::uninitialized(exec, rows, cols);
  for_each(exec, rows * cols, FillAtRandom<Native<T>>{first_row, as_native(x.data())});
  return x;
}

/// A view, column after column. The array must outlive it.
template <Scalar T>
Dense<T> as_dense(const Array<T>& values, std::int64_t cols = 1) {
  return Dense<T>::view(values.executor(), values.data(), values.size() / cols, cols, {}, Validate::no);
}

/// The matrix with a 1 for each entry.
template <Scalar T>
Csr<T> ones_on(const CsrPattern32& pattern) {
  auto ones = Array<T>::uninitialized(pattern.executor(), pattern.nnz());
  fill_adjacent(pattern.executor(), as_native(ones.data()), ones.size(), 1);
  return csr_around(pattern, ones);
}

/// Over entries.
template <class T>
struct InvertOrZero {
  T* values;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const {
    const T inverse = T{1} / values[k];
    values[k] = is_finite(inverse) ? inverse : T{0};
  }
};

/// With zero for an entry that has no inverse.
template <Scalar T>
Dense<T> inverted_diagonal(const Csr<T>& A) {
  Dense<T> values = diagonal(A);
  for_each(A.executor(), values.rows(), InvertOrZero<Native<T>>{as_native(values.data())});
  return values;
}

/// The matrix that takes the listed entries from a vector of `size`.
template <Scalar T>
Csr<T> selection_matrix(const Indices& list, std::int64_t size) {
  return ones_on<T>({list.size(), size, counting(list.executor(), list.size() + 1), list});
}

}  // namespace krylith::detail

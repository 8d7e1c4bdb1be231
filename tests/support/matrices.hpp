#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "krylith/csr.hpp"
#include "support/numbers.hpp"

namespace krylith::test {

/// Compressed rows on the host, from which a test makes a Csr of any type on any executor.
struct Matrix {
  std::int64_t cols = 0;
  std::vector<std::int64_t> row_offsets = {0};
  std::vector<std::int64_t> columns = {};
  Numbers values = {};

  std::int64_t rows() const { return std::ssize(row_offsets) - 1; }
  void add(std::int64_t column, Number value);
  void end_row();
};

/// From whole rows. Zeros aren't stored.
Matrix from_rows(const std::vector<Numbers>& rows);
Matrix diagonal(const Numbers& entries);

/// The diagonal 3, 4, ... with this period, plus 1/64 along the first row and column.
Matrix with_one_long_row(std::int64_t order, int period);

/// [4 1 0; 1 3 1; 0 1 2], which takes (1, 2, 3) to (6, 10, 8).
Matrix small_symmetric();

/// [4 1 0; 2 5 1; 0 3 6], which takes (1, 2, 3) to (6, 15, 24).
Matrix small_nonsymmetric();

/// A five-point stencil on a square grid: Hermitian, with an uneven diagonal, and eigenvalues between 0.8 and 15.2.
Matrix diffusion(std::int64_t side);

/// The same with a drift and a complex diagonal: not Hermitian, but with singular values in about the same range.
Matrix convection(std::int64_t side);

/// A Hermitian matrix with its upper triangle conjugated, and i added to its diagonal.
Matrix complex_symmetric(Matrix matrix);

/// Rows of these lengths, with small integers in random columns: unsorted, and now and then repeated.
Matrix with_row_lengths(const std::vector<std::int64_t>& lengths, std::int64_t cols);

/// A square matrix whose k-th longest row has order / k entries.
Matrix power_law(std::int64_t order);

/// The same linear map, with each row reversed and each entry stored as two unequal parts.
Matrix scrambled(const Matrix& matrix);

/// Up to 70 x 70, with rows of very different lengths, empty ones among them. Some seeds give no rows or no columns.
Matrix random_shape(unsigned seed);

/// Its rows are sorted, and repeats keep their order.
Matrix transposed(const Matrix& matrix, bool conjugate = false);

/// With each row sorted, and repeats added up.
Matrix canonical(const Matrix& matrix);

/// Whether the arrays are the same, to the bit.
testing::AssertionResult same_arrays(const Matrix& actual, const Matrix& expected);

template <class T, class I>
Matrix arrays_of(const Csr<T, I>& A) {
  const std::vector<I> offsets = A.row_offsets().to_vector();
  const std::vector<I> columns = A.columns().to_vector();
  return {A.cols(), {offsets.begin(), offsets.end()}, {columns.begin(), columns.end()}, widen(A.values().to_vector())};
}

/// As a T holds it.
template <class T>
Matrix narrowed(Matrix matrix) {
  matrix.values = widen(narrow<T>(matrix.values));
  return matrix;
}

template <class T, class I = std::int32_t>
Csr<T, I> csr(const Executor& exec, const Matrix& matrix) {
  return Csr<T, I>::from_vectors(exec, matrix.rows(), matrix.cols,
                                 {matrix.row_offsets.begin(), matrix.row_offsets.end()},
                                 {matrix.columns.begin(), matrix.columns.end()}, narrow<T>(matrix.values));
}

/// A X by the reference executor in complex double, after A and X are rounded to T.
template <class T>
Numbers reference_product(Matrix matrix, const Numbers& x, std::int64_t cols = 1);

/// The same map as a caller's function, of which the library knows nothing more.
template <class T>
Operator<T> as_callable(const Operator<T>& A);

}  // namespace krylith::test

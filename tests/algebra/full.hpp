#pragma once

#include <functional>

#include "krylith/krylith.hpp"
#include "support/matrices.hpp"

// The dense reference. Small integers make every sum exact, so results must match it exactly.

namespace krylith::test {

struct Full {
  using Entry = std::function<Number(std::int64_t i, std::int64_t j)>;

  Full(std::int64_t its_rows, std::int64_t its_cols, const Entry& entry) : rows(its_rows), cols(its_cols) {
    for (std::int64_t k = 0; k < rows * cols; ++k) values.push_back(entry(k / cols, k % cols));
  }

  explicit Full(const Matrix& matrix) : rows(matrix.rows()), cols(matrix.cols), values(rows * cols) {
    for (std::int64_t i = 0; i < rows; ++i) {
      for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k)
        values[i * cols + matrix.columns[k]] += matrix.values[k];
    }
  }

  Number operator()(std::int64_t i, std::int64_t j) const { return values[i * cols + j]; }

  Full operator*(const Full& other) const {
    return {rows, other.cols, [&](std::int64_t i, std::int64_t j) {
              Number sum = 0;
              for (std::int64_t k = 0; k < cols; ++k) sum += (*this)(i, k) * other(k, j);
              return sum;
            }};
  }

  std::int64_t rows;
  std::int64_t cols;
  Numbers values;
};

/// Also that its rows are sorted, without repeats.
template <class T>
testing::AssertionResult equals(const Csr<T>& A, const Full& expected) {
  if (A.rows() != expected.rows || A.cols() != expected.cols)
    return testing::AssertionFailure() << "it is " << A.rows() << " x " << A.cols();
  const Matrix arrays = arrays_of(A);
  if (canonical(arrays).columns != arrays.columns) return testing::AssertionFailure() << "its columns don't rise";
  return match(Full(arrays).values, expected.values);
}

/// Unsorted rows of up to `longest` entries, now and then repeated. Some are empty.
inline Matrix uneven(std::int64_t rows, std::int64_t cols, std::int64_t longest) {
  std::vector<std::int64_t> lengths(rows);
  for (std::int64_t i = 0; i < rows && cols > 0; ++i) lengths[i] = (7 * i + 3) % (longest + 1);
  return with_row_lengths(lengths, cols);
}

inline Array<std::int32_t> indices(const Executor& exec, std::vector<std::int32_t> list) {
  return Array<std::int32_t>::from_vector(exec, std::move(list));
}

}  // namespace krylith::test

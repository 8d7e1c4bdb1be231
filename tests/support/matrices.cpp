#include "support/matrices.hpp"

#include <map>
#include <random>

namespace krylith::test {
namespace {

Matrix five_point(std::int64_t side, double drift) {
  const Number coupling(-1, 0.25);
  Matrix matrix{.cols = side * side};
  for (std::int64_t i = 0; i < matrix.cols; ++i) {
    if (i >= side) matrix.add(i - side, coupling);
    if (i % side > 0) matrix.add(i - 1, coupling - drift);
    matrix.add(i, {5 + static_cast<double>(i * i % 13) / 2, drift});
    if (i % side < side - 1) matrix.add(i + 1, std::conj(coupling) + drift);
    if (i + side < matrix.cols) matrix.add(i + side, std::conj(coupling));
    matrix.end_row();
  }
  return matrix;
}

}  // namespace

void Matrix::add(std::int64_t column, Number value) {
  columns.push_back(column);
  values.push_back(value);
}

void Matrix::end_row() { row_offsets.push_back(std::ssize(columns)); }

Matrix from_rows(const std::vector<Numbers>& rows) {
  Matrix matrix{.cols = std::ssize(rows.front())};
  for (const Numbers& row : rows) {
    for (std::int64_t j = 0; j < matrix.cols; ++j) {
      if (row.at(j) != 0.) matrix.add(j, row[j]);
    }
    matrix.end_row();
  }
  return matrix;
}

Matrix with_one_long_row(std::int64_t order, int period) {
  Matrix matrix{.cols = order};
  for (std::int64_t i = 0; i < order; ++i) {
    for (std::int64_t j = 0; j < (i == 0 ? order : 1); ++j) matrix.add(j, 1. / 64);
    matrix.add(i, static_cast<double>(3 + i % period));
    matrix.end_row();
  }
  return matrix;
}

Matrix diagonal(const Numbers& entries) {
  Matrix matrix{.cols = std::ssize(entries)};
  for (const Number entry : entries) {
    matrix.add(matrix.rows(), entry);
    matrix.end_row();
  }
  return matrix;
}

Matrix small_symmetric() { return from_rows({{4, 1, 0}, {1, 3, 1}, {0, 1, 2}}); }

Matrix small_nonsymmetric() { return from_rows({{4, 1, 0}, {2, 5, 1}, {0, 3, 6}}); }

Matrix diffusion(std::int64_t side) { return five_point(side, 0); }

Matrix convection(std::int64_t side) { return five_point(side, 0.5); }

Matrix complex_symmetric(Matrix matrix) {
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
      if (matrix.columns[k] > i) matrix.values[k] = std::conj(matrix.values[k]);
      if (matrix.columns[k] == i) matrix.values[k] += Number(0, 1);
    }
  }
  return matrix;
}

Matrix with_row_lengths(const std::vector<std::int64_t>& lengths, std::int64_t cols) {
  Matrix matrix{.cols = cols};
  for (const std::int64_t length : lengths) matrix.row_offsets.push_back(matrix.row_offsets.back() + length);
  std::mt19937 random(lengths.size());
  matrix.columns.resize(matrix.row_offsets.back());
  for (std::int64_t& column : matrix.columns) column = static_cast<std::int64_t>(random()) % cols;
  matrix.values = small_integers(matrix.row_offsets.back(), 100);
  return matrix;
}

Matrix power_law(std::int64_t order) {
  constexpr std::int64_t prime = 7919;  // scatters the long rows
  std::vector<std::int64_t> lengths(order);
  for (std::int64_t k = 1; k <= order; ++k) lengths[k * prime % order] = order / k;
  return with_row_lengths(lengths, order);
}

Matrix scrambled(const Matrix& matrix) {
  Matrix result{.cols = matrix.cols};
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    for (const bool first_part : {true, false}) {
      for (std::int64_t k = matrix.row_offsets[i + 1] - 1; k >= matrix.row_offsets[i]; --k) {
        const auto part = static_cast<double>(k % 5 - 2);
        result.add(matrix.columns[k], first_part ? part : matrix.values[k] - part);
      }
    }
    result.end_row();
  }
  return result;
}

Matrix random_shape(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](std::int64_t limit) { return static_cast<std::int64_t>(random()) % limit; };
  const std::int64_t rows = seed % 11 == 5 ? 0 : 1 + below(70);
  const std::int64_t cols = seed % 13 == 7 ? 0 : (seed % 3 == 0 ? rows : 1 + below(70));
  const std::int64_t usual = 1 + below(12);
  std::vector<std::int64_t> lengths(rows);
  if (rows == 0 || cols == 0) return with_row_lengths(lengths, cols);
  for (std::int64_t& length : lengths) length = below(4) == 0 ? 0 : below(2 * usual);
  if (seed % 4 == 2) lengths[below(rows)] = 300 + below(5000);
  const Matrix matrix = with_row_lengths(lengths, cols);
  return seed % 4 == 1 ? canonical(matrix) : matrix;
}

Matrix transposed(const Matrix& matrix, bool conjugate) {
  std::vector<Matrix> columns(matrix.cols);
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
      columns[matrix.columns[k]].add(i, conjugate ? std::conj(matrix.values[k]) : matrix.values[k]);
    }
  }
  Matrix result{.cols = matrix.rows()};
  for (const Matrix& column : columns) {
    for (std::size_t k = 0; k < column.values.size(); ++k) result.add(column.columns[k], column.values[k]);
    result.end_row();
  }
  return result;
}

Matrix canonical(const Matrix& matrix) {
  Matrix result{.cols = matrix.cols};
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    std::map<std::int64_t, Number> row;
    for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k)
      row[matrix.columns[k]] += matrix.values[k];
    for (const auto& [column, value] : row) result.add(column, value);
    result.end_row();
  }
  return result;
}

testing::AssertionResult same_arrays(const Matrix& actual, const Matrix& expected) {
  if (actual.cols != expected.cols) return testing::AssertionFailure() << "it has " << actual.cols << " columns";
  if (actual.row_offsets != expected.row_offsets) return testing::AssertionFailure() << "the offsets differ";
  if (actual.columns != expected.columns) return testing::AssertionFailure() << "the columns differ";
  return same_bits(actual.values, expected.values);
}

template <class T>
Numbers reference_product(Matrix matrix, const Numbers& x, std::int64_t cols) {
  const auto exec = Executor::reference();
  matrix.values = widen(narrow<T>(matrix.values));
  const auto y = Dense<Number>::zeros(exec, matrix.rows(), cols);
  csr<Number>(exec, matrix).apply(dense<Number>(exec, widen(narrow<T>(x)), cols), y);
  return y.to_vector();
}

template <class T>
Operator<T> as_callable(const Operator<T>& A) {
  return {A.executor(), A.rows(), A.cols(), [A](const Dense<T>& x, Dense<T>& y) { A.apply(x, y); }};
}

#define INSTANTIATE(T)                                                         \
  template Numbers reference_product<T>(Matrix, const Numbers&, std::int64_t); \
  template Operator<T> as_callable(const Operator<T>&);
INSTANTIATE(float)
INSTANTIATE(double)
INSTANTIATE(std::complex<float>)
INSTANTIATE(std::complex<double>)

}  // namespace krylith::test

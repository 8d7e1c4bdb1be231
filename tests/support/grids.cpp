#include "support/grids.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "krylith/gallery.hpp"

namespace krylith::test {

Matrix matrix_of(const Medium& medium) {
  const int m = medium.side;
  const std::array strides{1, m, m * m};
  const auto k = [&](int i) { return medium.coefficient(i % m, i / m % m, i / m / m); };
  Matrix matrix{.cols = std::int64_t{m} * strides.at(medium.dimensions - 1)};
  for (int i = 0; i < matrix.cols; ++i) {
    double diagonal = 0;
    for (int axis = 0; axis < medium.dimensions; ++axis) {
      for (const int step : {-1, 1}) {
        const int j = i + step * strides[axis];
        const int position = i / strides[axis] % m + step;
        const bool inside = position >= 0 && position < m;
        const double weight = medium.along_axis[axis] * (inside ? 2 * k(i) * k(j) / (k(i) + k(j)) : k(i));
        if (inside) matrix.add(j, -weight);
        if (inside || !medium.insulated) diagonal += weight;
      }
    }
    matrix.add(i, diagonal);
    matrix.end_row();
  }
  return matrix;
}

Matrix from_gallery(const std::string& name, int size) {
  return arrays_of(gallery<double>(name, size, Executor::cpu()));
}

Matrix chain(const std::vector<double>& ties) {
  Matrix matrix{.cols = std::ssize(ties) - 1};
  for (std::int64_t i = 0; i < matrix.cols; ++i) {
    if (i > 0) matrix.add(i - 1, -ties[i]);
    matrix.add(i, ties[i] + ties[i + 1]);
    if (i + 1 < matrix.cols) matrix.add(i + 1, -ties[i + 1]);
    matrix.end_row();
  }
  return matrix;
}

Matrix shifted_by(Matrix matrix, double shift, double factor) {
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    for (auto k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k)
      matrix.values[k] = factor * matrix.values[k] + (matrix.columns[k] == i ? shift : 0);
  }
  return matrix;
}

Matrix shuffled(const Matrix& matrix, unsigned seed) {
  std::vector<std::int64_t> old_row(matrix.rows());
  std::iota(old_row.begin(), old_row.end(), 0);
  std::shuffle(old_row.begin(), old_row.end(), std::mt19937(seed));
  std::vector<std::int64_t> new_row(matrix.rows());
  for (std::int64_t i = 0; i < matrix.rows(); ++i) new_row[old_row[i]] = i;

  Matrix result{.cols = matrix.cols};
  for (const std::int64_t i : old_row) {
    for (auto k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
      result.add(new_row[matrix.columns[k]], matrix.values[k]);
    }
    result.end_row();
  }
  return result;
}

Matrix side_by_side(Matrix first, const Matrix& second) {
  for (std::int64_t i = 0; i < second.rows(); ++i) {
    for (auto k = second.row_offsets[i]; k < second.row_offsets[i + 1]; ++k) {
      first.add(first.cols + second.columns[k], second.values[k]);
    }
    first.end_row();
  }
  first.cols += second.cols;
  return first;
}

}  // namespace krylith::test

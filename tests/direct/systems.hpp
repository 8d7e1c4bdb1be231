#pragma once

#include <map>
#include <random>

#include "krylith/direct.hpp"
#include "krylith/error.hpp"
#include "support/grids.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {

/// Entries that may be set in any order.
struct Entries {
  std::int64_t order;
  std::map<std::pair<std::int64_t, std::int64_t>, Number> values = {};

  explicit Entries(std::int64_t its_order, const Matrix& corner = {}) : order(its_order) {
    for (std::int64_t i = 0; i < corner.rows(); ++i) {
      for (std::int64_t k = corner.row_offsets[i]; k < corner.row_offsets[i + 1]; ++k)
        values[{i, corner.columns[k]}] += corner.values[k];
    }
  }

  void set_hermitian(std::int64_t i, std::int64_t j, Number value) {
    values[{j, i}] = std::conj(value);
    values[{i, j}] = value;
  }

  Matrix matrix() const {
    Matrix made{.cols = order};
    for (const auto& [place, value] : values) {
      while (made.rows() < place.first) made.end_row();
      made.add(place.second, value);
    }
    while (made.rows() < order) made.end_row();
    return made;
  }
};

/// Each entry is entry(i, j, a random number that is the same for (j, i)).
template <class Entry>
Matrix full(std::int64_t order, const Entry& entry) {
  const Numbers random = fractions(order * order, 5);
  Matrix matrix{.cols = order};
  for (std::int64_t i = 0; i < order; ++i) {
    for (std::int64_t j = 0; j < order; ++j)
      matrix.add(j, entry(i, j, random[std::max(i, j) * order + std::min(i, j)]));
    matrix.end_row();
  }
  return matrix;
}

/// Diffusion on a grid, under a constraint on each pair of neighbouring unknowns.
inline Matrix saddle_point(std::int64_t side) {
  const std::int64_t n = side * side;
  Entries entries(n + n / 2, diffusion(side));
  for (std::int64_t c = 0; c < n / 2; ++c) {
    entries.set_hermitian(n + c, 2 * c, {1, 0.5});
    entries.set_hermitian(n + c, 2 * c + 1, -2);
  }
  return entries.matrix();
}

/// Whether one application of the factors, and one of their adjoint, gives a known x.
template <class T>
testing::AssertionResult inverts_both_ways(const Direct<T>& factors, const Matrix& matrix, double tolerance) {
  const Executor& exec = factors.executor();
  const Numbers x = widen(narrow<T>(small_integers(matrix.cols, 3)));
  for (const Op op : {Op::none, Op::conjugate_transpose}) {
    const Numbers b = reference_product<T>(op == Op::none ? matrix : transposed(matrix, true), x);
    const auto found = Dense<T>::zeros(exec, matrix.cols);
    factors.apply(dense<T>(exec, b), found, op);
    if (auto matches = holds(found, x, tolerance); !matches) return matches << (op == Op::none ? "" : " (adjoint)");
  }
  return testing::AssertionSuccess();
}

}  // namespace krylith::test

#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "krylith/packed.hpp"
#include "support/matrices.hpp"

// Matrices that suit each packed encoding. Their products with small integers are exact in any order.

namespace krylith::test {

/// The narrowest storage that holds a matrix's values in double.
enum class Digits { dictionary, single, full };

enum class Symmetry { none, symmetric, hermitian };

/// With new values, which depend on the place and the seed alone.
Matrix with_values(Matrix matrix, Digits digits, Symmetry symmetry = Symmetry::none, unsigned seed = 0);

/// The canonical pattern in which row i has those of columns_of(i) that lie within the matrix.
Matrix pattern(std::int64_t rows, std::int64_t cols,
               const std::function<std::vector<std::int64_t>(std::int64_t)>& columns_of);

Matrix banded(std::int64_t rows, std::int64_t cols, const std::vector<std::int64_t>& offsets);

/// Up to 2 * `mean` full b x b blocks in each block row, at random within `spread` of the main diagonal.
Matrix scattered_blocks(std::int64_t rows, std::int64_t cols, int b, int mean, std::int64_t spread);

/// With an entry more in every `stride`-th row, anywhere in it.
Matrix with_strays(const Matrix& matrix, std::int64_t stride);

/// A grid of side^3 points in a random order, each joined to up to 14 others as by tetrahedra.
Matrix shuffled_mesh(std::int64_t side);

/// A symmetric pattern without the diagonal of every third row, with two empty rows, and with a dense row and column.
Matrix with_holes_and_a_hub(const Matrix& matrix);

struct Shape {
  Matrix matrix;
  std::string encoding;  ///< a part of its description
  Symmetry symmetry = Symmetry::none;
};

/// At least one for each encoding, with and without a remainder. None has a whole number of windows.
const std::vector<Shape>& shapes();

/// As `pack` would if A were large enough for a GPU's tiles.
template <class T>
Packed<T> in_tiles(const Sparse<T>& A, Symmetry symmetry);

template <class T>
Packed<T> packed_as(const Shape& shape, const Sparse<T>& A) {
  return A.executor().is_gpu() && shape.encoding.starts_with("tiles") ? in_tiles(A, shape.symmetry) : pack(A);
}

template <class T>
testing::AssertionResult described_as(const Packed<T>& P, const std::string& text) {
  return testing::IsSubstring("the text expected", "the description", text, P.describe());
}

/// Whether P times small integers is exactly `matrix` times them.
template <class T>
testing::AssertionResult multiplies_as(const Operator<T>& P, const Matrix& matrix) {
  const Numbers xs = small_integers(matrix.cols, 1);
  const auto y = dense<T>(P.executor(), Numbers(matrix.rows(), not_a_number));
  P.apply(dense<T>(P.executor(), xs), y);
  return holds(y, reference_product<T>(matrix, xs));
}

/// The same for each Op, from the left and from the right, with one vector and with two.
template <class T>
testing::AssertionResult multiplies_in_every_form_as(const Operator<T>& P, const Matrix& matrix) {
  const Executor& exec = P.executor();
  const Matrix transpose = transposed(matrix);
  const Matrix adjoint = transposed(matrix, true);
  const Matrix conjugate = transposed(adjoint);
  struct Case {
    Op op;
    bool from_right;
    const Matrix* factor;
  };
  for (int turn = 0; const auto& [op, from_right, factor] :
                     {Case{Op::none, false, &matrix}, Case{Op::transpose, false, &transpose},
                      Case{Op::conjugate_transpose, false, &adjoint}, Case{Op::transpose, true, &matrix},
                      Case{Op::conjugate_transpose, true, &conjugate}, Case{Op::none, true, &transpose}}) {
    const int width = 1 + turn++ % 2;
    const Numbers xs = small_integers(factor->cols * width, 1);
    const auto x = dense<T>(exec, xs, width);
    const auto y = Dense<T>::zeros(exec, factor->rows(), width);
    from_right ? P.apply_right(x.transposed(), y.transposed(), op) : P.apply(x, y, op);
    if (auto same = holds(y, reference_product<T>(*factor, xs, width)); !same) return same << "; in product " << turn;
  }
  return testing::AssertionSuccess();
}

}  // namespace krylith::test

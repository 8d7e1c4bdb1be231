#include "algebra/full.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/typed_test.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

/// For products too wide to hold in full: every term is listed, and then they are added up. It gives the pattern too.
Matrix by_terms(const Matrix& A, const Matrix& B) {
  Matrix terms{.cols = B.cols};
  for (std::int64_t i = 0; i < A.rows(); ++i) {
    for (std::int64_t a = A.row_offsets[i]; a < A.row_offsets[i + 1]; ++a) {
      for (std::int64_t b = B.row_offsets[A.columns[a]]; b < B.row_offsets[A.columns[a] + 1]; ++b)
        terms.add(B.columns[b], A.values[a] * B.values[b]);
    }
    terms.end_row();
  }
  return canonical(terms);
}

template <class T>
testing::AssertionResult multiplies(const Executor& exec, const Matrix& A, const Matrix& B) {
  return same_arrays(arrays_of(multiply(csr<T>(exec, A), csr<T>(exec, B))), by_terms(narrowed<T>(A), narrowed<T>(B)));
}

SCALAR_TEST(Multiply, MatchesTheDenseProductOnRandomShapes) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    const Matrix A = narrowed<T>(random_shape(seed));
    const Matrix B = narrowed<T>(uneven(A.cols, seed * 5 % 83, 1 + seed % 9 * 6));
    EXPECT_TRUE(equals(multiply(csr<T>(exec, A), csr<T>(exec, B)), Full(A) * Full(B))) << seed;
    EXPECT_TRUE(multiplies<T>(exec, A, B)) << seed;
  }
}

SCALAR_TEST(Multiply, TakesEveryFormat) {
  const Matrix A = narrowed<T>(uneven(23, 23, 8));
  const Full square = Full(A) * Full(A);
  for (const auto& variant : every_format<T>(exec, A)) {
    EXPECT_TRUE(equals(multiply(variant.matrix, variant.matrix), square)) << variant.name;
  }
  EXPECT_TRUE(equals(multiply(csr<T, std::int64_t>(exec, A), csr<T>(exec, A)), square));
}

// The lengths lie on both sides of each size of a GPU's tables and sorts.
SCALAR_TEST(Multiply, GivesRowsOfEveryLength) {
  Matrix B{.cols = 3000};
  for (const std::int64_t length :
       {0, 1, 31, 32, 33, 64, 65, 96, 97, 128, 129, 192, 193, 256, 257, 384, 385, 512, 513, 1024, 3000}) {
    for (std::int64_t k = 0; k < length; ++k) B.add(k * 7 % B.cols, static_cast<double>(1 + k % 5));
    B.end_row();
  }
  EXPECT_TRUE(multiplies<T>(exec, diagonal(small_integers(B.rows(), 1)), B));
  EXPECT_TRUE(multiplies<T>(exec, uneven(12, B.rows(), 5), B));
}

SCALAR_TEST(Multiply, TakesVeryLongAndWideRows) {
  const Matrix A = with_row_lengths({3, 20'000, 0, 700, 1}, 9000);
  EXPECT_TRUE(multiplies<T>(exec, A, uneven(9000, 1'500'000, 4)));
  EXPECT_TRUE(multiplies<T>(exec, A, uneven(9000, 5, 2)));
}

EXECUTOR_TEST(Multiply, SquaresAPowerLaw) { EXPECT_TRUE(multiplies<double>(exec, power_law(5000), power_law(5000))); }

EXECUTOR_TEST(Multiply, LosesNoTermForItsSize) {
  const auto A = csr<double>(exec, from_rows({{1e150, 1e-150, 1}}));
  const auto B = csr<double>(exec, from_rows({{1e150, 0, 0}, {0, 1e-150, 0}, {0, 0, infinity}}));
  EXPECT_EQ(multiply(A, B).values().to_vector(), (std::vector{1e150 * 1e150, 1e-150 * 1e-150, infinity}));
}

SCALAR_TEST(Multiply, RepeatsToTheBit) {
  Matrix matrix = power_law(3000);
  matrix.values = fractions(std::ssize(matrix.values), 3);
  const auto square = [&](const Executor& where) {
    const auto A = csr<T>(where, matrix);
    Csr<T> C = multiply(A, A);
    Matrix first = arrays_of(C);
    C.refresh();
    EXPECT_TRUE(same_arrays(arrays_of(C), first));
    return first;
  };
  const Matrix expected = square(exec);
  for (const Executor& twin : twins_of(exec)) EXPECT_TRUE(same_arrays(square(twin), expected));
}

EXECUTOR_TEST(Multiply, RefusesOperandsThatDontFit) {
  const auto A = csr<double>(exec, uneven(3, 4, 2));
  EXPECT_ERROR(multiply(A, A), InvalidArgument, "A is 3 x 4 and B is 3 x 4");
  EXPECT_ERROR(multiply(A, csr<double>(other_than(exec), uneven(4, 3, 2))), InvalidArgument, "B is on");
}

}  // namespace
}  // namespace krylith::test

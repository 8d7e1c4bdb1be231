#include <cstdint>

#include "krylith/error.hpp"
#include "krylith/identity.hpp"
#include "krylith/jacobi.hpp"
#include "preconditioners/checks.hpp"
#include "support/errors.hpp"
#include "support/layouts.hpp"
#include "support/matrices.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

SCALAR_TEST(Jacobi, DividesByTheDiagonal) {
  const Matrix matrix = convection(41);
  Numbers entries;
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
      if (matrix.columns[k] == i) entries.push_back(matrix.values[k]);
    }
  }
  for (const Matrix& stored : {matrix, scrambled(matrix)}) {
    for (const auto& M : {jacobi(csr<T>(exec, stored)), jacobi(csr<T, std::int64_t>(exec, stored))}) {
      EXPECT_TRUE(match(applied(M, entries), Numbers(entries.size(), 1), 4 * epsilon<T>));
    }
  }
}

SCALAR_TEST(Jacobi, LeavesRowsWithAZeroDiagonalUnscaled) {
  const Matrix missing = from_rows({{0, 3, 0}, {2, 4, 0}, {0, 0, 0}});
  EXPECT_TRUE(match(applied(jacobi(csr<T>(exec, missing)), {6, 8, 5}), {6, 2, 5}));
  const Matrix stored = diagonal({0, 4, 0});
  EXPECT_TRUE(match(applied(jacobi(csr<T>(exec, stored)), {6, 8, 5}), {6, 2, 5}));
  EXPECT_TRUE(match(applied(jacobi(csr<T>(exec, scrambled(stored))), {6, 8, 5}), {6, 2, 5})) << "repeats that cancel";
}

SCALAR_TEST(Jacobi, TakesADiagonalWhoseSquareIsOutOfRange) {
  const double huge = is_single<T> ? 0x1p100 : 0x1p900;
  const Numbers entries{Number(huge, huge), Number(1 / huge, -1 / huge)};
  EXPECT_TRUE(match(applied(jacobi(csr<T>(exec, diagonal(entries))), entries), {1, 1}, 4 * epsilon<T>));
}

SCALAR_TEST(DiagonalPreconditioners, AreOperatorsLikeAnyOther) {
  const auto A = csr<T>(exec, diagonal({2, 4}));
  for (const auto& [name, strides] : layouts(2, 2)) {
    SCOPED_TRACE(name);
    Embedded<T> x(exec, {2, 8, 6, 16}, 2, strides);
    Embedded<T> y(exec, Numbers(4, not_a_number), 2, strides);
    identity(A).apply(x.view(), y.view());
    EXPECT_TRUE(y.holds({2, 8, 6, 16}));
    jacobi(A).apply(3, x.view(), -1, y.view());
    EXPECT_TRUE(y.holds({1, -2, 3, -4}));
    identity(A).apply(2, x.view(), 2, y.view());
    EXPECT_TRUE(y.holds({6, 12, 18, 24}));
  }
}

EXECUTOR_TEST(DiagonalPreconditioners, DescribeThemselves) {
  const auto A = csr<double>(exec, small_symmetric());
  EXPECT_EQ(jacobi(A).name(), "jacobi");
  EXPECT_EQ(identity(A).name(), "none");
  for (const auto& M : {jacobi(A), identity(A), identity(as_callable(A))}) {
    EXPECT_TRUE(M.rows() == 3 && M.cols() == 3 && M.executor() == exec);
  }
}

EXECUTOR_TEST(Jacobi, NeedsASquareMatrix) {
  EXPECT_ERROR(jacobi(csr<double>(exec, from_rows({{1, 2, 3}, {4, 5, 6}}))), InvalidArgument, "2 x 3");
  EXPECT_ERROR(jacobi(as_callable(csr<double>(exec, small_symmetric()))), InvalidArgument, "diagonal");
}

}  // namespace
}  // namespace krylith::test

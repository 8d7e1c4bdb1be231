#include "krylith/compose.hpp"

#include "krylith/error.hpp"
#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

/// Expects y = 2 op(A) x - 3 y, in every form, to be what the matrix gives. All the numbers are small integers.
template <class T>
void expect_same_map(const Operator<T>& A, const Matrix& matrix) {
  const Csr<T> expected = csr<T>(A.executor(), matrix);
  ASSERT_EQ(A.rows(), expected.rows());
  ASSERT_EQ(A.cols(), expected.cols());
  for (const Op op : {Op::none, Op::transpose, Op::conjugate_transpose}) {
    const std::int64_t rows = op == Op::none ? A.rows() : A.cols();
    const std::int64_t cols = op == Op::none ? A.cols() : A.rows();
    const Dense<T> x = dense<T>(A.executor(), small_integers(2 * cols, 1), cols).transposed();
    const Dense<T> y = dense<T>(A.executor(), small_integers(2 * rows, 2), rows).transposed();
    const Dense<T> wanted = y.clone();
    A.apply(2, x, -3, y, op);
    expected.apply(2, x, -3, wanted, op);
    EXPECT_TRUE(holds(y, numbers_in(wanted)));
  }
}

template <class T>
Operator<T> with_adjoint(const Operator<T>& A, std::function<void()> refresh = nullptr) {
  return {A.executor(),
          A.rows(),
          A.cols(),
          [A](const Dense<T>& x, Dense<T>& y) { A.apply(x, y); },
          {.adjoint = [A](const Dense<T>& x, Dense<T>& y) { A.apply(x, y, Op::conjugate_transpose); },
           .refresh = std::move(refresh)}};
}

SCALAR_TEST(Compose, GivesEveryFormOfAUsersOperator) {
  const Matrix matrix = with_row_lengths({2, 0, 3}, 5);
  const Csr<T> A = csr<T>(exec, matrix);
  expect_same_map(with_adjoint(A), matrix);
  expect_same_map(adjoint(A), transposed(matrix, /*conjugate=*/true));

  const Dense<T> x = dense<T>(exec, small_integers(5, 1), 5);
  const auto y = Dense<T>::zeros(exec, 1, 3);
  const auto wanted = Dense<T>::zeros(exec, 1, 3);
  with_adjoint(A).apply_right(x, y, Op::conjugate_transpose);
  A.apply_right(x, wanted, Op::conjugate_transpose);
  EXPECT_TRUE(holds(y, numbers_in(wanted)));
}

SCALAR_TEST(Compose, MultipliesAddsAndScales) {
  const Number i = is_complex<T> ? Number(0, 1) : Number(2);
  const Csr<T> A = csr<T>(exec, from_rows({{1, i, 0}, {0, 2, -1}}));
  const Csr<T> B = csr<T>(exec, from_rows({{1, 0}, {3, 1}, {0, i}}));
  const Csr<T> C = csr<T>(exec, from_rows({{1, 0}, {5, 1}}));
  expect_same_map(A * B, from_rows({{1. + 3. * i, i}, {6, 2. - i}}));
  expect_same_map(narrow<T>(i) * C, from_rows({{i, 0}, {5. * i, i}}));
  expect_same_map(A * with_adjoint(B) - C, from_rows({{3. * i, i}, {1, 1. - i}}));
}

SCALAR_TEST(Compose, PlacesBlocks) {
  const Csr<T> A = csr<T>(exec, from_rows({{1, 2}, {3, 4}}));
  const Csr<T> B = csr<T>(exec, from_rows({{5, 6}}));
  const Csr<T> C = csr<T>(exec, from_rows({{7}}));
  const Csr<T> no_rows = csr<T>(exec, Matrix{.cols = 2});
  expect_same_map(block_operator<T>({{A, adjoint(B)}, {{}, C}}), from_rows({{1, 2, 5}, {3, 4, 6}, {0, 0, 7}}));
  expect_same_map(block_operator<T>({{no_rows, {}}, {{}, C}, {B, C}}), from_rows({{0, 0, 7}, {5, 6, 7}}));
}

EXECUTOR_TEST(Compose, PassesRefreshOn) {
  int refreshes = 0;
  const Csr<double> A = csr<double>(exec, small_symmetric());
  Operator<double> all = A + adjoint(A * with_adjoint<double>(A, [&] { ++refreshes; }));
  all.refresh();
  EXPECT_EQ(refreshes, 1);
}

EXECUTOR_TEST(Compose, NamesWhatDoesNotFit) {
  const Csr<double> A = csr<double>(exec, small_symmetric());
  const Csr<double> B = csr<double>(exec, from_rows({{1, 2}}));
  const auto x = Dense<double>::zeros(exec, 3);
  EXPECT_ERROR(A * B, InvalidArgument, "3 x 3 operator can't multiply a 1 x 2");
  EXPECT_ERROR(A + B, InvalidArgument, "3 x 3 operator can't be added to a 1 x 2");
  EXPECT_ERROR(block_operator<double>({{A, B}}), InvalidArgument, "has blocks of 3 and 1 rows");
  EXPECT_ERROR(block_operator<double>({{A, {}}, {A, {}}}), InvalidArgument, "column 1 of the blocks is all zero");
  EXPECT_ERROR(block_operator<double>({{A, A}, {A}}), InvalidArgument, "the same length");
  EXPECT_ERROR(adjoint(as_callable<double>(A)).apply(x, x.clone()), InvalidArgument, "the hook `adjoint`");
}

}  // namespace
}  // namespace krylith::test

#include <algorithm>
#include <numeric>
#include <random>

#include "algebra/full.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/typed_test.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

std::vector<std::int32_t> shuffled(std::int64_t count, unsigned seed) {
  std::vector<std::int32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(seed));
  return order;
}

/// Calls check(A, full) for matrices of many shapes, and for one in every format.
template <class T>
void for_each_matrix(const Executor& exec, const std::function<void(const Sparse<T>&, const Full&)>& check) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Matrix matrix = narrowed<T>(random_shape(seed));
    check(csr<T>(exec, matrix), Full(matrix));
  }
  const Matrix matrix = narrowed<T>(uneven(17, 13, 8));
  check(csr<T, std::int64_t>(exec, matrix), Full(matrix));
  for (const auto& variant : every_format<T>(exec, matrix)) {
    SCOPED_TRACE(variant.name);
    check(variant.matrix, Full(matrix));
  }
}

SCALAR_TEST(Algebra, Adds) {
  const T alpha = narrow<T>(Number(2, 1));
  for_each_matrix<T>(exec, [&](const Sparse<T>& A, const Full& a) {
    const Matrix other = narrowed<T>(uneven(a.rows, a.cols, 9));
    const Full b(other);
    EXPECT_TRUE(equals(add(alpha, A, -3, csr<T>(exec, other)),
                       {a.rows, a.cols, [&](auto i, auto j) { return Number(alpha) * a(i, j) - 3.0 * b(i, j); }}));
    EXPECT_TRUE(equals(add(A, A), {a.rows, a.cols, [&](auto i, auto j) { return 2.0 * a(i, j); }}));
  });
}

EXECUTOR_TEST(Algebra, ASumKeepsEntriesThatCancel) {
  const auto A = csr<double>(exec, from_rows({{1, 0, 2}, {0, 0, 0}}));
  const auto B = csr<double>(exec, from_rows({{1, 5, 0}, {0, 0, 0}}));
  EXPECT_TRUE(same_arrays(arrays_of(add(1, A, -1, B)), {3, {0, 3, 3}, {0, 1, 2}, {0, -5, 2}}));
}

SCALAR_TEST(Algebra, Scales) {
  for_each_matrix<T>(exec, [&](const Sparse<T>& A, const Full& a) {
    const Numbers left = widen(narrow<T>(small_integers(a.rows, 1)));
    const Numbers right = widen(narrow<T>(small_integers(2 * a.cols, 2)));
    const Dense<T> strided = Dense<T>::from_vector(exec, narrow<T>(right));
    const auto every_other = Dense<T>::view(exec, strided.data(), a.cols, 1, Strides{.row = 2});
    EXPECT_TRUE(equals(scaled(-2, A), {a.rows, a.cols, [&](auto i, auto j) { return -2.0 * a(i, j); }}));
    EXPECT_TRUE(equals(scaled_rows(A, dense<T>(exec, left)),
                       {a.rows, a.cols, [&](auto i, auto j) { return left[i] * a(i, j); }}));
    EXPECT_TRUE(equals(scaled_columns(A, every_other),
                       {a.rows, a.cols, [&](auto i, auto j) { return a(i, j) * right[2 * j]; }}));
  });
}

SCALAR_TEST(Algebra, Transposes) {
  for_each_matrix<T>(exec, [&](const Sparse<T>& A, const Full& a) {
    EXPECT_TRUE(equals(kl::transposed(A), {a.cols, a.rows, [&](auto i, auto j) { return a(j, i); }}));
    EXPECT_TRUE(equals(conjugate_transposed(A), {a.cols, a.rows, [&](auto i, auto j) { return std::conj(a(j, i)); }}));
  });
}

SCALAR_TEST(Algebra, TakesBlocks) {
  for_each_matrix<T>(exec, [&](const Sparse<T>& A, const Full& a) {
    for (const Range rows : {Range{0, a.rows}, Range{a.rows / 3, a.rows / 2}, Range{a.rows, a.rows}}) {
      for (const Range cols : {Range{a.cols / 4, a.cols}, Range{0, a.cols / 2}, Range{0, 0}}) {
        EXPECT_TRUE(
            equals(submatrix(A, rows, cols), {rows.end - rows.begin, cols.end - cols.begin,
                                              [&](auto i, auto j) { return a(rows.begin + i, cols.begin + j); }}));
      }
    }
  });
}

SCALAR_TEST(Algebra, TakesListedRowsAndColumns) {
  for_each_matrix<T>(exec, [&](const Sparse<T>& A, const Full& a) {
    const auto with_repeats = [](std::int64_t count) {
      std::vector<std::int32_t> list = shuffled(2 * count, 5);
      list.resize(count * 2 / 3);
      for (std::int32_t& index : list) index /= 2;
      return list;
    };
    const auto rows = with_repeats(a.rows);
    const auto cols = with_repeats(a.cols);
    EXPECT_TRUE(equals(submatrix(A, indices(exec, rows), indices(exec, cols)),
                       {std::ssize(rows), std::ssize(cols), [&](auto i, auto j) { return a(rows[i], cols[j]); }}));
  });
}

SCALAR_TEST(Algebra, Permutes) {
  for_each_matrix<T>(exec, [&](const Sparse<T>& A, const Full& a) {
    const auto rows = shuffled(a.rows, 1);
    const auto cols = shuffled(a.cols, 2);
    EXPECT_TRUE(equals(permuted(A, indices(exec, rows), indices(exec, cols)),
                       {a.rows, a.cols, [&](auto i, auto j) { return a(rows[i], cols[j]); }}));
    if (a.rows != a.cols) return;
    const Full expected(a.rows, a.rows, [&](auto i, auto j) { return a(rows[i], rows[j]); });
    const auto P = permutation_matrix<T>(indices(exec, rows));
    EXPECT_TRUE(equals(permuted(A, indices(exec, rows)), expected));
    EXPECT_TRUE(equals(multiply(multiply(P, A), kl::transposed(P)), expected));
  });
}

SCALAR_TEST(Algebra, TakesAndMakesDiagonals) {
  for_each_matrix<T>(exec, [&](const Sparse<T>& A, const Full& a) {
    const std::int64_t n = std::min(a.rows, a.cols);
    const Full expected(n, n, [&](auto i, auto j) { return i == j ? a(i, i) : 0; });
    EXPECT_TRUE(holds(kl::diagonal(A), Full(n, 1, [&](auto i, auto) { return a(i, i); }).values));
    EXPECT_TRUE(equals(diagonal_matrix(A), expected));
    EXPECT_TRUE(equals(diagonal_matrix(kl::diagonal(A)), expected));
  });
  const auto A = csr<T>(exec, scrambled(from_rows({{4, 1}, {3, -0.5}})));
  EXPECT_TRUE(equals(inverse_diagonal(A), Full(diagonal({0.25, -2}))));
}

EXECUTOR_TEST(Algebra, RepeatsToTheBitOnALargeMatrixWithLongRows) {
  constexpr std::int64_t n = 9000;
  Matrix matrix = power_law(n);
  matrix.values = fractions(std::ssize(matrix.values), 1);
  const auto chain = [&](const Executor& where) {
    const auto A = csr<double>(where, matrix);
    const auto sum = add(0.3, A, 0.7, permuted(A, indices(where, shuffled(n, 1))));
    return scaled_rows(submatrix(sum, {0, n}, {1, n}), dense<double>(where, fractions(n, 2)));
  };
  const Matrix result = arrays_of(chain(exec));
  for (const Executor& twin : twins_of(exec)) EXPECT_TRUE(same_arrays(arrays_of(chain(twin)), result));
  const Matrix expected = arrays_of(chain(Executor::reference()));
  EXPECT_EQ(result.columns, expected.columns);
  EXPECT_TRUE(match(result.values, expected.values, 1e-15));
}

EXECUTOR_TEST(Algebra, NamesWhatIsWrongWithItsInput) {
  const auto A = csr<double>(exec, from_rows({{1, 2, 0}, {3, 0, 4}}));
  const auto list = [&](std::vector<std::int32_t> numbers) { return indices(exec, std::move(numbers)); };
  const Executor other = other_than(exec);
  EXPECT_ERROR(add(A, transpose(A)), InvalidArgument, "A is 2 x 3 and B is 3 x 2");
  EXPECT_ERROR(add(A, A.to(other)), InvalidArgument, "B is on");
  EXPECT_ERROR(scaled_rows(A, Dense<double>::zeros(exec, 3)), InvalidArgument, "each of A's 2 rows, but it is 3 x 1");
  EXPECT_ERROR(scaled_columns(A, Dense<double>::zeros(exec, 3, 2)), InvalidArgument, "3 columns, but it is 3 x 2");
  EXPECT_ERROR(scaled_rows(A, Dense<double>::zeros(other, 2)), InvalidArgument, "d is on");
  EXPECT_ERROR(diagonal_matrix(Dense<double>::zeros(exec, 2, 2)), InvalidArgument, "needs a vector");
  EXPECT_ERROR(inverse_diagonal(A), InvalidArgument, "the first is row 1");
  EXPECT_ERROR(submatrix(A, {0, 3}, {0, 3}), InvalidArgument, "rows from 0 up to 3 are no range within A's 2 rows");
  EXPECT_ERROR(submatrix(A, {0, 2}, {2, 1}), InvalidArgument, "columns from 2 up to 1");
  EXPECT_ERROR(submatrix(A, {-1, 2}, {0, 1}), InvalidArgument, "rows from -1");
  EXPECT_ERROR(submatrix(A, list({0}), list({1, 3})), InvalidArgument, "columns[1] is 3, out of range");
  EXPECT_ERROR(submatrix(A, list({-1}), list({1})), InvalidArgument, "rows[0] is -1");
  EXPECT_ERROR(submatrix(A, indices(other, {0}), list({1})), InvalidArgument, "rows is on");
  EXPECT_ERROR(permuted(A, list({1, 0})), InvalidArgument, "3 columns needs as many indices, but has 2");
  EXPECT_ERROR(permuted(A, list({0, 0}), list({0, 1, 2})), InvalidArgument, "0 is repeated");
  EXPECT_ERROR(permuted(A, list({0, 1}), list({2, 0, 2})), InvalidArgument, "1 is missing");
  EXPECT_ERROR(permutation_matrix<double>(list({0, 2})), InvalidArgument, "order[1] is 2");
}

EXECUTOR_TEST(Algebra, RefusesAResultTooLargeForItsIndices) {
  constexpr std::int32_t n = 50'000;
  const auto row = csr<float>(exec, from_rows({Numbers(n, 1)}));
  EXPECT_ERROR(submatrix(row, indices(exec, std::vector<std::int32_t>(n, 0)), indices(exec, shuffled(n, 1))),
               InvalidArgument, "would have to count to 2500000000");
}

}  // namespace
}  // namespace krylith::test

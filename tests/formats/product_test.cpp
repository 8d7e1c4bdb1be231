#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "krylith/bsr.hpp"
#include "krylith/csr.hpp"
#include "support/executors.hpp"
#include "support/layouts.hpp"
#include "support/matrices.hpp"
#include "support/typed_test.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

struct Run {
  std::int64_t rows;
  std::int64_t length;
};

/// Runs of equally long rows, one after another.
Matrix from_runs(const std::vector<Run>& runs, std::int64_t cols) {
  std::vector<std::int64_t> lengths;
  for (const Run& run : runs) lengths.insert(lengths.end(), run.rows, run.length);
  return with_row_lengths(lengths, cols);
}

/// Short and empty rows around one that crosses several tiles of the merge kernel, which hold about 2,000 items.
Matrix uneven() { return from_runs({{40, 3}, {9, 0}, {1, 4500}, {30, 37}, {3, 0}}, 61); }

std::vector<std::pair<std::string, Matrix>> awkward_shapes() {
  std::vector<Run> staircase;
  for (std::int64_t length = 0; length <= 130; ++length) staircase.push_back({1, length});
  std::vector<std::pair<std::string, Matrix>> shapes{
      {"1 x 1", from_runs({{1, 1}}, 1)},
      {"one column", from_runs({{300, 1}}, 1)},
      {"one row", from_runs({{1, 7000}}, 9000)},
      {"every length", from_runs(staircase, 200)},
      {"long runs of empty rows", from_runs({{2500, 0}, {3, 5}, {4500, 0}, {1, 1}, {2500, 0}}, 50)},
      {"a huge row among short ones", from_runs({{100, 2}, {1, 20'000}, {100, 2}}, 500)},
      {"huge rows first and last", from_runs({{2, 5000}, {10, 1}, {1, 5000}}, 500)},
      {"rows that end with their tiles", from_runs({{2, 1791}, {2, 1792}, {2, 1790}, {4, 895}}, 300)},
      {"rows around a power of two", from_runs({{2, 2047}, {2, 2048}, {1, 4095}, {1, 4096}}, 300)},
      {"power law", power_law(3000)}};
  for (const std::int64_t rows : {31, 32, 33, 255, 256, 257, 2047, 2048, 2049}) {
    shapes.emplace_back("order " + std::to_string(rows), from_runs({{rows, 3}}, rows));
  }
  return shapes;
}

/// A x, written over NaNs so that an entry that was left out shows.
template <class T>
Numbers product(const Operator<T>& A, const Dense<T>& x) {
  const auto y = Dense<T>::filled(A.executor(), A.rows(), x.cols(), narrow<T>(not_a_number));
  A.apply(x, y);
  return numbers_in(y);
}

template <class T>
void check_every_variant(const Executor& exec, const Matrix& matrix, const Numbers& x, const Numbers& expected,
                         double tolerance = 0) {
  const auto operand = dense<T>(exec, x);
  for (const auto& variant : every_variant<T>(exec, matrix)) {
    EXPECT_TRUE(match(product(variant.matrix, operand), expected, tolerance)) << variant.name;
  }
}

SCALAR_TEST(Product, GivesKnownAnswers) {
  check_every_variant<T>(exec, small_symmetric(), {1, 2, 3}, {6, 10, 8});
  check_every_variant<T>(exec, small_nonsymmetric(), {1, 2, 3}, {6, 15, 24});
  check_every_variant<T>(exec, scrambled(small_nonsymmetric()), {1, 2, 3}, {6, 15, 24});
  check_every_variant<T>(exec, from_rows({{1, 0, 2}, {0, 0, 0}}), {1, 2, 3}, {7, 0});
  if constexpr (is_complex<T>) {
    const Number i(0, 1);
    check_every_variant<T>(exec, from_rows({{2. + i, 1, 0}, {i, 3, 1. - i}, {0, 2, 1. + 2. * i}}), {1, i, 1. - i},
                           {2. + 2. * i, 2. * i, 3. + 3. * i});
  }
}

SCALAR_TEST(Product, OfNothingStoredIsZero) {
  check_every_variant<T>(exec, from_runs({{3, 0}}, 5), {1, 2, 3, 4, 5}, {0, 0, 0});
  check_every_variant<T>(exec, from_runs({{3, 0}}, 0), {}, {0, 0, 0});
  check_every_variant<T>(exec, from_runs({}, 2), {1, 2}, {});
  check_every_variant<T>(exec, Matrix(), {}, {});
  for (const auto& variant : every_variant<T>(exec, from_runs({{3, 0}}, 5))) {
    const auto y = dense<T>(exec, {9, 9, 9});
    variant.matrix.apply(1, dense<T>(exec, {1, 2, 3, 4, 5}), 2, y);
    EXPECT_TRUE(holds(y, {18, 18, 18})) << variant.name;
  }
}

SCALAR_TEST(Product, IsExactOnAwkwardShapes) {
  for (const auto& [name, matrix] : awkward_shapes()) {
    SCOPED_TRACE(name);
    const Numbers x = small_integers(matrix.cols, 1);
    check_every_variant<T>(exec, matrix, x, reference_product<T>(matrix, x));
  }
}

SCALAR_TEST(Product, IsExactOnRandomShapes) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Matrix matrix = random_shape(seed);
    const Numbers x = small_integers(matrix.cols, seed);
    check_every_variant<T>(exec, matrix, x, reference_product<T>(matrix, x));
  }
}

SCALAR_TEST(Product, TakesEveryBlockSize) {
  const Matrix matrix = uneven();
  const Numbers x = small_integers(matrix.cols, 1);
  const Numbers expected = reference_product<T>(matrix, x);
  for (const int block : {1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 64, 100}) {
    for (const BlockOrder order : {BlockOrder::row_major, BlockOrder::column_major}) {
      const auto A = to_bsr(csr<T>(exec, matrix), {.block_size = block, .order = order});
      EXPECT_TRUE(match(product(A, dense<T>(exec, x)), expected)) << A.describe();
    }
  }
}

EXECUTOR_TEST(Product, TakesMoreRowsThanAGpuHasThreads) {
  const Matrix matrix = from_runs({{150'000, 1}, {150'007, 2}}, 1000);
  const Numbers x = small_integers(matrix.cols, 1);
  check_every_variant<double>(exec, matrix, x, reference_product<double>(matrix, x));
}

EXECUTOR_TEST(Product, TakesColumnsScatteredOverAVeryLongVector) {
  const Matrix matrix = from_runs({{400, 3}, {1, 20'000}, {400, 1}}, 600'000);
  const Numbers x = small_integers(matrix.cols, 1);
  const Numbers expected = reference_product<double>(matrix, x);
  for (const Kernel kernel : {Kernel::scalar, Kernel::vector, Kernel::merge}) {
    const auto y = Dense<double>::zeros(exec, matrix.rows());
    csr<double>(exec, matrix).with_kernel(kernel).apply(dense<double>(exec, x), y);
    EXPECT_TRUE(holds(y, expected)) << to_string(kernel);
  }
}

SCALAR_TEST(Product, KeepsItsTypesPrecision) {
  Matrix matrix = from_runs({{200, 5}, {20, 70}}, 90);
  matrix.values = fractions(std::ssize(matrix.values), 1);
  const Numbers x = fractions(matrix.cols, 2);
  check_every_variant<T>(exec, matrix, x, reference_product<T>(matrix, x), 8 * epsilon<T>);
}

SCALAR_TEST(Product, ScalesByAlphaAndBeta) {
  const Matrix matrix = uneven();
  const Numbers x = small_integers(matrix.cols, 1);
  const Numbers Ax = reference_product<T>(matrix, x);
  const Numbers before = widen(narrow<T>(small_integers(matrix.rows(), 2)));
  const T a = narrow<T>(Number(2, -1));
  const T b = narrow<T>(Number(-3, 2));
  for (const auto& variant : every_variant<T>(exec, matrix)) {
    for (const auto& [alpha, beta] : {std::pair<T, T>{a, b}, {a, 0}, {1, 1}, {0, b}}) {
      const auto y = dense<T>(exec, before);
      variant.matrix.apply(alpha, dense<T>(exec, x), beta, y);
      EXPECT_TRUE(holds(y, combine(alpha, Ax, beta, before))) << variant.name << ", " << alpha << ", " << beta;
    }
  }
}

SCALAR_TEST(Product, ZeroBetaDoesNotReadY) {
  for (const auto& variant : every_variant<T>(exec, small_symmetric())) {
    const auto y = dense<T>(exec, {not_a_number, infinity, not_a_number});
    variant.matrix.apply(2, dense<T>(exec, {1, 2, 3}), 0, y);
    EXPECT_TRUE(holds(y, {12, 20, 16})) << variant.name;
  }
}

SCALAR_TEST(Product, TakesSeveralColumnsInAnyLayout) {
  constexpr int cols = 3;
  const Matrix matrix = uneven();
  const Numbers xs = small_integers(matrix.cols * cols, 1);
  const Numbers Ax = reference_product<T>(matrix, xs, cols);
  const auto from = layouts(matrix.cols, cols);
  const auto to = layouts(matrix.rows(), cols);
  for (const auto& variant : every_variant<T>(exec, matrix)) {
    for (const auto& [i, j] : {std::pair{0, 0}, {1, 2}, {2, 2}, {2, 1}, {3, 3}}) {
      SCOPED_TRACE(variant.name + ", " + from[i].name + " to " + to[j].name);
      Embedded<T> x(exec, xs, cols, from[i].strides);
      Embedded<T> y(exec, Numbers(Ax.size(), not_a_number), cols, to[j].strides);
      variant.matrix.apply(x.view(), y.view());
      variant.matrix.apply(2, x.view(), 3, y.view());
      EXPECT_TRUE(y.holds(scaled(5, Ax)));
    }
  }
}

SCALAR_TEST(Product, InfinityReachesOnlyTheRowsThatUseIt) {
  // Idle lanes tend to read the first or the last column, so those are the infinite ones. Two rows use them.
  Matrix matrix = uneven();
  const std::int64_t last = matrix.cols - 1;
  for (std::int64_t& column : matrix.columns) column = std::clamp<std::int64_t>(column, 1, last - 1);
  matrix.columns[matrix.row_offsets[7]] = 0;
  matrix.columns[matrix.row_offsets[51] - 1] = last;
  Numbers x = small_integers(matrix.cols, 1);
  const Numbers expected = reference_product<T>(matrix, x);
  x.front() = x.back() = infinity;

  for (const auto& variant : every_variant<T>(exec, matrix)) {
    if (variant.fills()) continue;
    Numbers y = product(variant.matrix, dense<T>(exec, x));
    for (const int row : {7, 50}) EXPECT_FALSE(all_finite({std::exchange(y[row], expected[row])})) << variant.name;
    EXPECT_TRUE(match(y, expected)) << variant.name;
  }
}

EXECUTOR_TEST(Product, InfinityStaysInfinity) {
  for (const auto& variant : every_variant<double>(exec, from_rows({{1, 1}, {0, 2}}))) {
    if (variant.fills()) continue;
    EXPECT_TRUE(match(product(variant.matrix, dense<double>(exec, {infinity, 1})), {infinity, 2})) << variant.name;
    EXPECT_TRUE(match(product(variant.matrix, dense<double>(exec, {infinity, 1, 1, 1}, 2)), {infinity, 2, 2, 2}))
        << variant.name;
    EXPECT_EQ(to_csr(variant.matrix).nnz(), 3) << variant.name;
  }
}

SCALAR_TEST(Product, RepeatsToTheBit) {
  Matrix matrix = power_law(9000);
  matrix.values = fractions(std::ssize(matrix.values), 1);
  const auto x = dense<T>(exec, fractions(matrix.cols, 2));
  const auto first = every_variant<T>(exec, matrix);
  for (const Executor& twin : twins_of(exec)) {
    const auto again = every_variant<T>(twin, matrix);
    for (std::size_t k = 0; k < first.size(); ++k) {
      if (!first[k].repeatable) continue;
      EXPECT_TRUE(same_bits(product(again[k].matrix, x.to(twin)), product(first[k].matrix, x))) << first[k].name;
    }
  }
}

EXECUTOR_TEST(Product, SeesValuesChangedInPlace) {
  const auto x = dense<double>(exec, {1, 2, 3});
  for (const Kernel kernel : kernels()) {
    if (kernel == Kernel::cusparse && !exec.is_gpu()) continue;
    auto original = csr<double>(exec, small_nonsymmetric());
    const auto A = original.with_kernel(kernel);
    EXPECT_TRUE(match(product(A, x), {6, 15, 24})) << to_string(kernel);
    kl::scale(2, Dense<double>::view(exec, original.values().data(), original.nnz()));
    EXPECT_TRUE(match(product(A, x), {12, 30, 48})) << to_string(kernel);
  }
}

}  // namespace
}  // namespace krylith::test

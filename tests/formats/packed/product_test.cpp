#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <thread>

#include "shapes.hpp"
#include "support/executors.hpp"
#include "support/layouts.hpp"
#include "support/typed_test.hpp"
#include "support/variants.hpp"
#include "support/vector_widths.hpp"

namespace krylith::test {
namespace {

/// Calls check(P, matrix) for each shape in each storage.
template <class T, class Check>
void for_each_packed(const Executor& exec, const Check& check) {
  for (const Shape& shape : shapes()) {
    for (const Digits digits : {Digits::dictionary, Digits::single, Digits::full}) {
      if (is_complex<T> && digits != Digits::full) continue;
      const Matrix matrix = with_values(shape.matrix, digits, shape.symmetry);
      const Packed<T> P = packed_as(shape, csr<T>(exec, matrix));
      SCOPED_TRACE(P.describe());
      EXPECT_TRUE(described_as(P, shape.encoding));
      check(P, matrix);
    }
  }
}

SCALAR_TEST(PackedProduct, IsExactInEveryEncoding) {
  for_each_packed<T>(exec, [](const Packed<T>& P, const Matrix& matrix) { EXPECT_TRUE(multiplies_as(P, matrix)); });
}

SCALAR_TEST(PackedProduct, TakesScalarsColumnsAndStrides) {
  const T alpha = narrow<T>(Number(2, -1));
  const T beta = narrow<T>(Number(-3, 2));
  for (unsigned turn = 0; const Shape& shape : shapes()) {
    const Matrix matrix = with_values(shape.matrix, Digits::single, shape.symmetry);
    const Packed<T> P = packed_as(shape, csr<T>(exec, matrix));
    for (const int width : {1, 3}) {
      if (width > 1 && matrix.cols > 300'000) continue;
      const Numbers xs = small_integers(matrix.cols * width, 1);
      const Numbers ys = widen(narrow<T>(small_integers(matrix.rows() * width, 2)));
      const Numbers expected = combine(alpha, reference_product<T>(matrix, xs, width), beta, ys);
      for (const int x_layout : {1, 2 + static_cast<int>(turn % 2)}) {
        Embedded<T> x(exec, xs, width, layouts(matrix.cols, width)[x_layout].strides);
        Embedded<T> y(exec, ys, width, layouts(matrix.rows(), width)[++turn % 4].strides);
        P.apply(alpha, x.view(), beta, y.view());
        EXPECT_TRUE(y.holds(expected)) << P.describe() << "; width " << width << ", x layout " << x_layout;
      }
      ++turn;
    }
  }
}

SCALAR_TEST(PackedProduct, IsExactOnRandomShapes) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Matrix matrix = random_shape(seed);
    const Packed<T> P = pack(csr<T>(exec, matrix));
    EXPECT_TRUE(multiplies_as(P, matrix)) << "seed " << seed << ": " << P.describe();
  }
}

EXECUTOR_TEST(PackedProduct, TakesEveryFormatWithUnsortedAndRepeatedColumns) {
  const Matrix matrix =
      with_values(with_strays(banded(300, 300, {-9, -1, 0, 1, 9}), 40), Digits::single, Symmetry::symmetric);
  for (const auto& variant : every_variant<double>(exec, scrambled(matrix))) {
    const Packed<double> P = pack(variant.matrix);
    EXPECT_TRUE(multiplies_as(P, matrix)) << variant.name << ": " << P.describe();
    EXPECT_EQ(P.nnz(), variant.matrix.nnz());
    if (!variant.fills()) {
      EXPECT_TRUE(described_as(P, "on 5 diagonals")) << variant.name;
    }
  }
}

EXECUTOR_TEST(PackedProduct, TakesUnsortedRowsOfAnyLength) {
  for (const std::int64_t longest : {10, 1000}) {
    const Matrix matrix = with_values(pattern(3000, 3000,
                                              [&](std::int64_t i) {
                                                std::vector<std::int64_t> columns(i == 77 ? longest : 6);
                                                std::iota(columns.begin(), columns.end(), i);
                                                return columns;
                                              }),
                                      Digits::single);
    const Packed<double> P = pack(csr<double>(exec, scrambled(matrix)));
    EXPECT_TRUE(described_as(P, "on 6 diagonals"));
    EXPECT_TRUE(multiplies_as(P, matrix));
  }
}

EXECUTOR_TEST(PackedProduct, TransposesLikeItsMatrix) {
  using T = std::complex<double>;
  const Matrix matrix = with_values(banded(70, 90, {-3, 0, 5}), Digits::single);
  const Numbers xs = small_integers(70, 1);
  const auto y = Dense<T>::zeros(exec, 90);
  pack(csr<T>(exec, matrix)).apply(dense<T>(exec, xs), y, Op::conjugate_transpose);
  EXPECT_TRUE(holds(y, reference_product<T>(transposed(matrix, true), xs)));
}

SCALAR_TEST(PackedProduct, SpreadsAnInfinityOrANanOnlyToTheRowsThatHaveItsColumn) {
  const auto has_gap = [](std::int64_t i) { return i % 11 == 3; };
  const Matrix gapped = pattern(700, 700, [&](std::int64_t i) {
    return has_gap(i) ? std::vector{i} : std::vector<std::int64_t>{i - 7, i - 1, i, i + 1, i + 7};
  });
  std::vector<Shape> all = shapes();
  all.push_back({gapped, "diagonals"});
  for (const Shape& shape : all) {
    const Matrix matrix = with_values(shape.matrix, Digits::single, shape.symmetry);
    const Packed<T> P = packed_as(shape, csr<T>(exec, matrix));
    EXPECT_TRUE(described_as(P, shape.encoding));
    Numbers xs = small_integers(matrix.cols, 1);
    const Numbers finite = reference_product<T>(matrix, xs);
    const double infinity = std::numeric_limits<double>::infinity();
    for (std::int64_t j = 0; j < matrix.cols; j += 13) xs[j] = j % 2 == 0 ? Number(infinity) : Number(not_a_number);
    for (const std::int64_t stride : {1, 2}) {
      Embedded<T> x(exec, xs, 1, {.row = stride, .col = stride * matrix.cols});
      const auto y = Dense<T>::zeros(exec, matrix.rows());
      P.apply(x.view(), y);
      const Numbers ys = numbers_in(y);
      for (std::int64_t i = 0; i < matrix.rows(); ++i) {
        const bool is_reached =
            std::any_of(matrix.columns.begin() + matrix.row_offsets[i],
                        matrix.columns.begin() + matrix.row_offsets[i + 1], [](std::int64_t j) { return j % 13 == 0; });
        ASSERT_TRUE(is_reached ? !std::isfinite(std::abs(ys[i])) : ys[i] == finite[i])
            << "row " << i << " is " << ys[i] << "; " << P.describe();
      }
    }
  }
}

/// A product whose last bits show the order of its sums.
template <class T>
Numbers rounded_product(const Executor& exec, const Shape& shape, const Matrix& matrix) {
  const auto y = Dense<T>::zeros(exec, matrix.rows());
  packed_as(shape, csr<T>(exec, matrix)).apply(dense<T>(exec, fractions(matrix.cols, 2)), y);
  return numbers_in(y);
}

EXECUTOR_TEST(PackedProduct, GivesTheSameBitsEveryTime) {
  for (const Shape& shape : shapes()) {
    const Matrix matrix = with_values(shape.matrix, Digits::full, shape.symmetry);
    const Numbers first = rounded_product<double>(exec, shape, matrix);
    for (const Executor& twin : twins_of(exec)) {
      EXPECT_TRUE(same_bits(rounded_product<double>(twin, shape, matrix), first)) << shape.encoding;
    }
  }
}

template <class T>
void compare_vector_widths() {
  for_each_packed<T>(Executor::cpu(), [](const Packed<T>& P, const Matrix& matrix) {
    const auto x = dense<T>(P.executor(), fractions(matrix.cols, 2));
    const auto y = Dense<T>::zeros(P.executor(), matrix.rows());
    P.apply(x, y);
    const Numbers widest_result = numbers_in(y);
    at_narrower_widths([&] {
      P.apply(x, y);
      EXPECT_TRUE(same_bits(numbers_in(y), widest_result));
    });
  });
}

TEST(PackedProduct, GivesTheSameBitsAtEveryVectorWidth) {
  compare_vector_widths<float>();
  compare_vector_widths<double>();
  // With GCC 12 these would fail if any copy had fused multiplications.
  compare_vector_widths<std::complex<float>>();
  compare_vector_widths<std::complex<double>>();
}

EXECUTOR_TEST(PackedProduct, MayBeSharedByThreads) {
  const Matrix matrix = with_values(with_strays(banded(3000, 3000, {-1, 0, 1, 50}), 3), Digits::single);
  const Packed<double> P = pack(csr<double>(exec, matrix));
  ASSERT_TRUE(described_as(P, "held apart"));
  const auto multiply = [&](unsigned seed) {
    const Numbers xs = small_integers(matrix.cols, seed);
    const Numbers expected = reference_product<double>(matrix, xs);
    const auto x = dense<double>(exec, xs);
    const auto y = Dense<double>::zeros(exec, matrix.rows());
    for (int round = 0; round < 20; ++round) {
      for (int product = 0; product < 10; ++product) P.apply(x, y);
      ASSERT_TRUE(holds(y, expected));
    }
  };
  const std::jthread other(multiply, 1);
  multiply(2);
}

}  // namespace
}  // namespace krylith::test

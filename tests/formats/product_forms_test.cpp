#include <thread>

#include "krylith/error.hpp"
#include "krylith/jacobi.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/layouts.hpp"
#include "support/typed_test.hpp"
#include "support/variants.hpp"

// Products with several columns, with a transposed matrix, and from the right.

namespace krylith::test {
namespace {

Matrix in_form(const Matrix& matrix, Op op) {
  return op == Op::none ? matrix : transposed(matrix, op == Op::conjugate_transpose);
}

/// The formats, and for each index type both of the ways in which CSR's kernels multiply several columns.
template <class T>
std::vector<Variant<T>> every_layout(const Executor& exec, const Matrix& matrix) {
  std::vector<Variant<T>> variants = every_format<T>(exec, matrix);
  for (const Kernel kernel : {Kernel::vector, Kernel::merge}) {
    const std::string name(to_string(kernel));
    variants.push_back({name, csr<T>(exec, matrix).with_kernel(kernel)});
    variants.push_back({name + ", int64", csr<T, std::int64_t>(exec, matrix).with_kernel(kernel)});
  }
  return variants;
}

/// Checks y = alpha op(A) x + beta y, or with `from_right` y = alpha x op(A) + beta y, in layouts that `seed` chooses.
template <class T>
void check_form(const std::vector<Variant<T>>& variants, const Matrix& matrix, Op op, bool from_right, int width,
                unsigned seed) {
  const Executor& exec = variants.front().matrix.executor();
  const Matrix factor = from_right ? transposed(in_form(matrix, op)) : in_form(matrix, op);
  const Numbers xs = small_integers(factor.cols * width, seed);
  const Numbers ys = widen(narrow<T>(small_integers(factor.rows() * width, seed + 1)));
  const T alpha = narrow<T>(Number(2, -1));
  const T beta = narrow<T>(Number(-3, 2));
  const Numbers expected = combine(alpha, reference_product<T>(factor, xs, width), beta, ys);

  Embedded<T> x(exec, xs, width, layouts(factor.cols, width)[seed % 4].strides);
  for (const auto& variant : variants) {
    Embedded<T> y(exec, ys, width, layouts(factor.rows(), width)[seed / 4 % 4].strides);
    if (from_right) {
      variant.matrix.apply_right(alpha, x.view().transposed(), beta, y.view().transposed(), op);
    } else {
      variant.matrix.apply(alpha, x.view(), beta, y.view(), op);
    }
    EXPECT_TRUE(y.holds(expected)) << variant.name << "; op " << static_cast<int>(op) << ", from the right "
                                   << from_right << ", width " << width << ", layout seed " << seed;
  }
}

SCALAR_TEST(ProductForms, AreExactOnRandomShapes) {
  for (unsigned seed = 0, turn = 0; seed < 16; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Matrix matrix = random_shape(seed);
    const auto variants = every_layout<T>(exec, matrix);
    for (const Op op : {Op::none, Op::transpose, Op::conjugate_transpose}) {
      for (const bool from_right : {false, true}) {
        check_form(variants, matrix, op, from_right, static_cast<int>(1 + turn % 5), turn);
        ++turn;
      }
    }
  }
}

SCALAR_TEST(ProductForms, TakeAnyNumberOfColumns) {
  const Matrix matrix = with_row_lengths({3, 0, 129, 5, 700, 1, 0, 40, 4100, 2, 9}, 300);
  const auto variants = every_layout<T>(exec, matrix);
  for (const int width : {2, 7, 8, 9, 32, 33, 71}) {
    for (const unsigned column_or_row_major : {0, 10})
      check_form(variants, matrix, Op::none, false, width, column_or_row_major);
  }
}

// A GPU reads and writes these 16 bytes at a time, where the width and the leading dimension allow.
SCALAR_TEST(ProductForms, TakeAlignedRows) {
  const Matrix matrix = with_row_lengths({3, 0, 129, 5, 700, 1, 0, 40, 4100, 2, 9}, 300);
  const auto variants = every_layout<T>(exec, matrix);
  constexpr int aligned_start = 4;
  for (const auto& [width, leading] : {std::pair{4, 4}, {4, 5}, {6, 8}, {12, 16}, {32, 32}, {132, 132}}) {
    const Numbers xs = small_integers(matrix.cols * width, width);
    const Numbers Ax = reference_product<T>(matrix, xs, width);
    Embedded<T> x(exec, xs, width, {leading, 1}, aligned_start);
    for (const auto& variant : variants) {
      Embedded<T> y(exec, Numbers(Ax.size(), not_a_number), width, {leading, 1}, aligned_start);
      variant.matrix.apply(x.view(), y.view());
      variant.matrix.apply(2, x.view(), 3, y.view());
      EXPECT_TRUE(y.holds(scaled(5, Ax))) << variant.name << "; " << width << " of " << leading;
    }
  }
}

EXECUTOR_TEST(ProductForms, TakeManyRowsAndAHugeOne) {
  std::vector<std::int64_t> lengths(9000, 4);
  check_form(every_layout<double>(exec, diffusion(70)), diffusion(70), Op::none, false, 8, 10);
  lengths[4000] = 20'000;
  const Matrix matrix = with_row_lengths(lengths, 500);
  check_form(every_variant<double>(exec, matrix), matrix, Op::none, false, 3, 10);
}

SCALAR_TEST(ProductForms, RepeatToTheBit) {
  Matrix matrix = power_law(2000);
  matrix.values = fractions(std::ssize(matrix.values), 1);
  const auto product = [&](const Sparse<T>& A, Op op) {
    const auto y = Dense<T>::zeros(A.executor(), A.rows(), 3);
    A.apply(dense<T>(A.executor(), fractions(3 * matrix.cols, 2), 3), y, op);
    return numbers_in(y);
  };
  const auto first = every_layout<T>(exec, matrix);
  const auto again = every_layout<T>(twins_of(exec).back(), matrix);
  for (std::size_t k = 0; k < first.size(); ++k) {
    for (const Op op : {Op::none, Op::transpose}) {
      EXPECT_TRUE(same_bits(product(again[k].matrix, op), product(first[k].matrix, op))) << first[k].name;
    }
  }
}

SCALAR_TEST(ProductForms, GiveTheSameBitsAtAnyAddress) {
  constexpr int width = 4;
  Matrix matrix = with_row_lengths({300, 200, 2100, 90}, 300);
  matrix.values = fractions(std::ssize(matrix.values), 1);
  for (const auto& variant : every_layout<T>(exec, matrix)) {
    const auto product = [&](int start) {
      Embedded<T> x(exec, fractions(width * matrix.cols, 2), width, {width, 1}, start);
      Embedded<T> y(exec, Numbers(width * matrix.rows()), width, {width, 1}, start);
      variant.matrix.apply(x.view(), y.view());
      return numbers_in(y.view());
    };
    EXPECT_TRUE(same_bits(product(1), product(4))) << variant.name;
  }
}

EXECUTOR_TEST(ProductForms, SeeValuesChangedInPlace) {
  const auto x = dense<double>(exec, {1, 2, 3});
  const auto y = Dense<double>::zeros(exec, 3);
  for (auto& variant : every_layout<double>(exec, small_nonsymmetric())) {
    variant.matrix.apply(x, y, Op::transpose);
    EXPECT_TRUE(holds(y, {8, 20, 20})) << variant.name;
    Array<double> values = variant.matrix.values();
    kl::scale(2, Dense<double>::view(exec, values.data(), values.size()));
    variant.matrix.apply(x, y, Op::transpose);
    EXPECT_TRUE(holds(y, {16, 40, 40})) << variant.name;
    variant.matrix.apply(x, y);
    EXPECT_TRUE(holds(y, {12, 30, 48})) << variant.name;
  }
}

EXECUTOR_TEST(ProductForms, ThreadsMayShareATranspose) {
  const Matrix matrix = convection(30);
  const auto A = csr<double>(exec, matrix);
  const auto work = [&](unsigned seed) {
    const Numbers x = small_integers(A.rows(), seed);
    const auto y = Dense<double>::zeros(exec, A.cols());
    for (int turn = 0; turn < 20; ++turn) A.apply(dense<double>(exec, x), y, Op::transpose);
    EXPECT_TRUE(holds(y, reference_product<double>(transposed(matrix), x)));
  };
  const std::jthread other(work, 1);
  work(2);
}

EXECUTOR_TEST(ProductForms, RefuseWrongShapes) {
  const auto A = csr<double>(exec, from_rows({{1, 0, 2}, {0, 3, 0}}));
  const auto zeros = [&](int rows, int cols) { return Dense<double>::zeros(exec, rows, cols); };
  EXPECT_ERROR(A.apply(zeros(3, 1), zeros(2, 1), Op::transpose), InvalidArgument,
               "x has 3 rows but A's transpose is 3 x 2");
  EXPECT_ERROR(A.apply_right(zeros(2, 1), zeros(1, 3)), InvalidArgument, "x has 1 columns but A is 2 x 3");
  EXPECT_ERROR(A.apply_right(zeros(4, 2), zeros(1, 3)), InvalidArgument, "x has 4 rows but y has 1");
}

EXECUTOR_TEST(ProductForms, NeedAMatrix) {
  const auto A = csr<double>(exec, small_symmetric());
  const auto x = Dense<double>::zeros(exec, 3, 3);
  EXPECT_ERROR(as_callable<double>(A).apply(x, x.clone(), Op::transpose), InvalidArgument, "callable operator");
  EXPECT_ERROR(as_callable<double>(A).apply_right(x, x.clone()), InvalidArgument, "callable operator");
}

}  // namespace
}  // namespace krylith::test

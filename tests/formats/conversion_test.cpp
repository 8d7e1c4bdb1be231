#include "core/memory/allocation_count.hpp"
#include "krylith/krylith.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/typed_test.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

/// What converting back must give: the very same arrays, unless the format gave up the order.
template <class T>
testing::AssertionResult holds_matrix(const Variant<T>& variant, const Matrix& matrix) {
  const Matrix back = arrays_of(to_csr(variant.matrix));
  if (variant.matrix.nnz() != std::ssize(back.values)) return testing::AssertionFailure() << "nnz() is wrong";
  if (variant.name.find("not sorted") != std::string::npos) return same_arrays(canonical(back), canonical(matrix));
  return same_arrays(back, variant.fills() ? canonical(matrix) : matrix);
}

/// A full first row, first column and diagonal.
Matrix arrow(std::int64_t order) {
  Matrix matrix{.cols = order};
  for (std::int64_t j = 0; j < order; ++j) matrix.add(j, 1);
  matrix.end_row();
  for (std::int64_t i = 1; i < order; ++i) {
    matrix.add(0, 1);
    matrix.add(i, 2);
    matrix.end_row();
  }
  return matrix;
}

SCALAR_TEST(Conversion, RoundTripsAreExactOnRandomShapes) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const Matrix matrix = narrowed<T>(random_shape(seed));
    for (const auto& variant : every_format<T>(exec, matrix)) {
      EXPECT_TRUE(holds_matrix(variant, matrix)) << variant.name << ", seed " << seed;
    }
  }
}

EXECUTOR_TEST(Conversion, RoundTripsAreExactOnLargeMatrices) {
  for (const Matrix& matrix : {power_law(9000), scrambled(convection(110)), convection(110)}) {
    for (const auto& variant : every_format<double>(exec, matrix)) {
      EXPECT_TRUE(holds_matrix(variant, narrowed<double>(matrix))) << variant.name;
    }
  }
}

EXECUTOR_TEST(Conversion, KeepsStoredZerosAndOddValues) {
  Matrix matrix = narrowed<double>(diffusion(3));
  matrix.values[1] = 0;
  matrix.values[4] = -0.;
  matrix.values[7] = infinity;
  matrix.values[9] = not_a_number;
  for (const Format format : formats()) {
    EXPECT_TRUE(same_arrays(arrays_of(to_csr(to_format(csr<double>(exec, matrix), format))), matrix))
        << to_string(format);
  }
}

EXECUTOR_TEST(Conversion, GoesBetweenAnyTwoFormats) {
  const Matrix matrix = narrowed<double>(canonical(random_shape(4)));
  for (const Format from : formats()) {
    for (const Format to : formats()) {
      const auto A = to_format(to_format(csr<double, std::int64_t>(exec, matrix), from), to);
      EXPECT_EQ(A.name(), to_string(to));
      EXPECT_TRUE(same_arrays(arrays_of(to_csr<std::int64_t>(A)), matrix)) << to_string(from) << " to " << A.name();
    }
  }
}

EXECUTOR_TEST(Conversion, SharesNothingWithItsSource) {
  for (const Format format : formats()) {
    std::vector<int> offsets{0, 1, 2};
    auto columns = Array<int>::from_vector(exec, {1, 0});
    auto values = Array<double>::from_vector(exec, {5, 7});
    const auto A =
        to_format(Csr<double>::from_arrays(2, 2, Array<int>::from_vector(exec, offsets), columns, values), format);
    // A zero in double is two zero indices.
    fill(Dense<double>::view(exec, reinterpret_cast<double*>(columns.data()), 1), 0);
    fill(Dense<double>::view(exec, values.data(), 2), 0);
    EXPECT_TRUE(same_arrays(arrays_of(to_csr(A)), from_rows({{0, 5}, {7, 0}}))) << to_string(format);
  }
}

EXECUTOR_TEST(Conversion, KeepsAFilledZeroThatWasOverwritten) {
  auto A = to_bsr(csr<double>(exec, diagonal({1, 2, 3})), {.block_size = 2});
  fill(Dense<double>::view(exec, A.values().data(), A.values().size()), 4);
  EXPECT_TRUE(same_arrays(arrays_of(to_csr(A)), from_rows({{4, 4, 0}, {4, 4, 0}, {0, 0, 4}})));
}

SCALAR_TEST(Conversion, TransposesCsr) {
  for (const Matrix& matrix : {random_shape(2), random_shape(4), random_shape(5), random_shape(7), power_law(5000)}) {
    EXPECT_TRUE(same_arrays(arrays_of(transpose(csr<T>(exec, matrix))), narrowed<T>(transposed(matrix))));
    EXPECT_TRUE(same_arrays(arrays_of(conjugate_transpose(csr<T, std::int64_t>(exec, matrix))),
                            narrowed<T>(transposed(matrix, true))));
  }
}

EXECUTOR_TEST(Conversion, TransposesAFormatThatIsChosenAtRunTime) {
  const Matrix matrix = canonical(random_shape(8));
  for (const Format format : formats()) {
    const Sparse<Number> A = to_format(csr<Number>(exec, matrix), format);
    EXPECT_EQ(transpose(A).format(), format);
    EXPECT_TRUE(same_arrays(arrays_of(to_csr(transpose(A))), transposed(matrix))) << A.name();
    EXPECT_TRUE(same_arrays(arrays_of(to_csr(conjugate_transpose(A))), transposed(matrix, true))) << A.name();
  }
}

EXECUTOR_TEST(Conversion, TransposesAndMovesEveryFormat) {
  const Matrix matrix = narrowed<double>(canonical(random_shape(8)));
  const auto check = [&](const auto& A) {
    EXPECT_TRUE(same_arrays(arrays_of(to_csr(transpose(A))), transposed(matrix))) << A.name();
    EXPECT_EQ(conjugate_transpose(A).describe(), transpose(A).describe());
    const auto moved = A.to(other_than(exec)).to(exec);
    EXPECT_EQ(moved.describe(), A.describe());
    EXPECT_EQ(moved.bytes(), A.bytes());
    EXPECT_EQ(moved.values().to_vector(), A.values().to_vector()) << A.name();
    EXPECT_TRUE(same_arrays(arrays_of(to_csr(moved)), matrix)) << A.name();
  };
  const auto A = csr<double>(exec, matrix);
  check(to_coo(A));
  check(to_ell(A));
  check(to_sell(A, {.slice = 4, .sort_window = 16}));
  check(to_dia(A));
  check(to_hyb(A, {.width = 1}));
  check(to_bsr(A, {.block_size = 4, .order = BlockOrder::column_major}));
}

EXECUTOR_TEST(Conversion, RefusesWhatWouldBeNearlyAllPadding) {
  const auto A = csr<double>(exec, arrow(50'000));
  const std::int64_t before = detail::allocation_count().bytes;
  EXPECT_ERROR(to_ell(A), InvalidArgument, "2500000000 slots and 30000 MB, nearly all of it padding; use hyb");
  EXPECT_ERROR(to_dia(A), InvalidArgument, "4999950000 slots");
  EXPECT_ERROR(to_sell(A, {.slice = 256}), InvalidArgument, "as sell");
  EXPECT_ERROR(to_sell(A, {.slice = 50'000}), InvalidArgument, "2500000000 slots");
  EXPECT_ERROR(to_hyb(A, {.width = 50'000}), InvalidArgument, "use coo or csr");
  EXPECT_ERROR(to_bsr(A, {.block_size = 100}), InvalidArgument, "as bsr");
  EXPECT_LT(detail::allocation_count().bytes - before, 20'000'000);
  EXPECT_EQ(to_hyb(A).nnz(), A.nnz());
}

EXECUTOR_TEST(Conversion, RefusesOnlyBeyondBothLimits) {
  // 12 bytes a slot: 63.5 MB, and 64.6 MB.
  EXPECT_EQ(to_ell(csr<double>(exec, arrow(2300))).width(), 2300);
  EXPECT_ERROR(to_ell(csr<double>(exec, arrow(2320))), InvalidArgument, "padding");

  // 300,000 entries, and 20 or 21 slots of padding for each.
  const auto A = csr<double>(exec, diagonal(Numbers(300'000, 1)));
  EXPECT_EQ(to_hyb(A, {.width = 21}).values().size(), 6'300'000);
  EXPECT_ERROR(to_hyb(A, {.width = 22}), InvalidArgument, "padding");
}

EXECUTOR_TEST(Conversion, RefusesWhatDoesNotFit32Bits) {
  const auto A = Csr<double, std::int64_t>::from_triplets(exec, 1, 5'000'000'000, {{0, 4'999'999'999, 1}});
  for (const Format format : formats()) EXPECT_ERROR(to_format(A, format), InvalidArgument, "32-bit");
  EXPECT_EQ(to_csr<std::int64_t>(A).columns().to_vector(), A.columns().to_vector());
}

EXECUTOR_TEST(Conversion, RefusesImpossibleOptions) {
  const auto A = csr<double>(exec, small_symmetric());
  EXPECT_ERROR(to_sell(A, {.slice = 0}), InvalidArgument, "slice is 0");
  EXPECT_ERROR(to_sell(A, {.sort_window = 0}), InvalidArgument, "sort_window is 0");
  for (const int threads : {-1, 3, 64})
    EXPECT_ERROR(to_sell(A, {.threads_per_row = threads}), InvalidArgument, "threads_per_row");
  EXPECT_ERROR(to_hyb(A, {.width = -1}), InvalidArgument, "width is -1");
  EXPECT_ERROR(to_bsr(A, {.block_size = -2}), InvalidArgument, "block_size is -2");
  EXPECT_ERROR(to_bsr(A, {.block_size = 100'000}), InvalidArgument, "block_size is 100000");
}

EXECUTOR_TEST(Conversion, FindsTheBlockSize) {
  for (const int b : {2, 3, 5, 6, 7}) {
    Matrix matrix{.cols = 700 * std::int64_t{b}};
    for (std::int64_t i = 0; i < matrix.cols; ++i) {
      for (std::int64_t j = 0; j < 9 * std::int64_t{b}; ++j) matrix.add((i / b * 31 + j / b * 57) % 700 * b + j % b, 1);
      matrix.end_row();
    }
    const auto A = to_bsr(csr<double>(exec, matrix));
    EXPECT_EQ(A.options().block_size, b);
    EXPECT_EQ(A.values().size(), A.nnz());
  }
}

}  // namespace
}  // namespace krylith::test

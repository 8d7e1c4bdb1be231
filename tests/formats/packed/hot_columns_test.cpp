#include "formats/kernels/product_kernel.hpp"
#include "krylith/coo.hpp"
#include "shapes.hpp"
#include "support/layouts.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

/// Some three million entries, of which `hot_tenths` lie in 2,000 scattered columns. Its rows run from empty to very
/// long.
Matrix with_hot_columns(int hot_tenths) {
  std::vector<std::int64_t> lengths(300'001);
  for (std::int64_t i = 0; i < std::ssize(lengths); ++i) lengths[i] = i % 100'000 == 7 ? 20'000 : i % 21;
  Matrix matrix = with_row_lengths(lengths, 400'009);
  for (int k = 0; std::int64_t& column : matrix.columns) {
    if (k++ % 10 < hot_tenths) column = column % 2000 * 200;
  }
  return matrix;
}

template <class T>
bool has_room_for_them([[maybe_unused]] const Executor& exec) {
  if constexpr (detail::has_cuda) {
    return exec.is_gpu() && detail::cuda::room_for_hot_columns<detail::Native<T>>(exec) >= 2000;
  }
  return false;
}

SCALAR_TEST(HotColumns, GiveExactProductsWithAnyScalarsAndStrides) {
  if (!has_room_for_them<T>(exec)) GTEST_SKIP() << "they need a GPU with much shared memory";
  const Matrix matrix = with_hot_columns(8);
  const Packed<T> P = pack(csr<T>(exec, matrix));
  EXPECT_TRUE(described_as(P, "packed as csr with hot columns"));
  EXPECT_TRUE(multiplies_as(P, matrix));

  const T alpha = narrow<T>(Number(2, -1));
  const T beta = narrow<T>(Number(-3, 2));
  for (const int width : {1, 2}) {
    const Numbers xs = small_integers(matrix.cols * width, 1);
    const Numbers ys = widen(narrow<T>(small_integers(matrix.rows() * width, 2)));
    Embedded<T> x(exec, xs, width, layouts(matrix.cols, width)[3].strides);
    Embedded<T> y(exec, ys, width, layouts(matrix.rows(), width)[3].strides);
    P.apply(alpha, x.view(), beta, y.view());
    EXPECT_TRUE(y.holds(combine(alpha, reference_product<T>(matrix, xs, width), beta, ys))) << width;
  }
}

TEST(HotColumns, FollowNewValuesThatLieOutOfRowOrder) {
  if (!has_room_for_them<double>(Executor::best())) GTEST_SKIP() << "they need a GPU with much shared memory";
  Matrix matrix = canonical(with_hot_columns(8));
  const Coo<double> A = to_coo(csr<double>(Executor::cuda(), transposed(matrix)));
  auto values = A.values();
  Packed<double> P = pack(Coo<double>::from_arrays(matrix.rows(), matrix.cols, A.columns(), A.row_indices(), values));
  EXPECT_TRUE(described_as(P, "hot columns"));

  kl::scale(3, Dense<double>::view(A.executor(), values.data(), values.size()));
  P.refresh();
  matrix.values = scaled(3, matrix.values);
  EXPECT_TRUE(multiplies_as(P, matrix));
}

TEST(HotColumns, KeepTheirValuesUntilARefresh) {
  if (!has_room_for_them<double>(Executor::best())) GTEST_SKIP() << "they need a GPU with much shared memory";
  const Matrix matrix = with_hot_columns(8);
  auto A = csr<double>(Executor::cuda(), matrix);
  const Packed<double> P = pack(A);
  EXPECT_TRUE(described_as(P, "hot columns"));
  kl::scale(3, Dense<double>::view(A.executor(), A.values().data(), A.nnz()));
  EXPECT_TRUE(multiplies_in_every_form_as(P, matrix));
}

TEST(HotColumns, AreNotFoundWhereAllColumnsAreAlike) {
  SKIP_WITHOUT_GPU();
  EXPECT_TRUE(described_as(pack(csr<double>(Executor::cuda(), with_hot_columns(0))), "packed as csr:"));
}

}  // namespace
}  // namespace krylith::test

#include "krylith/krylith.hpp"
#include "support/matrices.hpp"
#include "support/typed_test.hpp"

// Users write kernels against these arrays, so each format's layout is pinned here.

namespace krylith::test {
namespace {

using Ints = std::vector<int>;
using Reals = std::vector<double>;

Csr<double> sample(const Executor& exec) {
  return csr<double>(exec, from_rows({{1, 0, 0, 0}, {2, 3, 0, 4}, {0, 0, 0, 0}, {0, 5, 0, 6}, {0, 0, 7, 0}}));
}

EXECUTOR_TEST(Arrays, OfCoo) {
  const auto A = to_coo(sample(exec));
  EXPECT_EQ(A.row_indices().to_vector(), (Ints{0, 1, 1, 1, 3, 3, 4}));
  EXPECT_EQ(A.columns().to_vector(), (Ints{0, 0, 1, 3, 1, 3, 2}));
  EXPECT_EQ(A.values().to_vector(), (Reals{1, 2, 3, 4, 5, 6, 7}));
  EXPECT_TRUE(A.sorted_by_row());
}

EXECUTOR_TEST(Arrays, OfEll) {
  const auto A = to_ell(sample(exec));
  EXPECT_EQ(A.width(), 3);
  EXPECT_EQ(A.columns().to_vector(), (Ints{0, 0, -1, 1, 2, -1, 1, -1, 3, -1, -1, 3, -1, -1, -1}));
  EXPECT_EQ(A.values().to_vector(), (Reals{1, 2, 0, 5, 7, 0, 3, 0, 6, 0, 0, 4, 0, 0, 0}));
}

EXECUTOR_TEST(Arrays, OfSell) {
  const auto A = to_sell(sample(exec), {.slice = 2, .threads_per_row = 2});
  EXPECT_EQ(A.slice_offsets().to_vector(), (Ints{0, 8, 12, 16}));
  EXPECT_EQ(A.columns().to_vector(), (Ints{0, 0, -1, 1, -1, 3, -1, -1, -1, 1, -1, 3, 2, -1, -1, -1}));
  EXPECT_EQ(A.values().to_vector(), (Reals{1, 2, 0, 3, 0, 4, 0, 0, 0, 5, 0, 6, 7, 0, 0, 0}));
  EXPECT_EQ(A.row_order().size(), 0);
  EXPECT_EQ(A.bytes(), 4 * 4 + 16 * 12);
}

EXECUTOR_TEST(Arrays, OfSortedSell) {
  const auto A = to_sell(sample(exec), {.slice = 2, .sort_window = 4});
  EXPECT_EQ(A.options().threads_per_row, 1);
  EXPECT_EQ(A.row_order().to_vector(), (Ints{1, 3, 0, 2, 4}));
  EXPECT_EQ(A.slice_offsets().to_vector(), (Ints{0, 6, 8, 10}));
  EXPECT_EQ(A.values().to_vector(), (Reals{2, 5, 3, 6, 4, 0, 1, 0, 7, 0}));
}

EXECUTOR_TEST(Arrays, OfDia) {
  const auto A = to_dia(sample(exec));
  EXPECT_EQ(A.offsets().to_vector(), (Ints{-2, -1, 0, 2}));
  EXPECT_EQ(A.values().to_vector(), (Reals{0, 0, 0, 5, 7, 0, 2, 0, 0, 0, 1, 3, 0, 6, 0, 0, 4, 0, 0, 0}));
}

EXECUTOR_TEST(Arrays, OfHyb) {
  const auto A = to_hyb(sample(exec));
  EXPECT_EQ(A.ell().width(), 2);
  EXPECT_EQ(A.ell().columns().to_vector(), (Ints{0, 0, -1, 1, 2, -1, 1, -1, 3, -1}));
  EXPECT_EQ(A.coo().row_indices().to_vector(), Ints{1});
  EXPECT_EQ(A.coo().columns().to_vector(), Ints{3});
  EXPECT_EQ(A.values().to_vector(), (Reals{1, 2, 0, 5, 7, 0, 3, 0, 6, 0, 4}));
  EXPECT_EQ(A.coo().values().data(), A.values().data() + 10);
}

EXECUTOR_TEST(Arrays, OfBsrWhoseBlocksDoNotDivideTheOrder) {
  const auto matrix = Csr<double>::from_vectors(exec, 5, 5, {0, 3, 5, 7, 7, 7}, {0, 2, 3, 0, 1, 0, 3},
                                                {.333, 1, .5, .333, 1, .333, .5});
  for (const BlockOrder order : {BlockOrder::row_major, BlockOrder::column_major}) {
    const auto A = to_bsr(matrix, {.block_size = 2, .order = order});
    EXPECT_EQ(A.block_offsets().to_vector(), (Ints{0, 2, 4, 4}));
    EXPECT_EQ(A.block_columns().to_vector(), (Ints{0, 1, 0, 1}));
    EXPECT_EQ(
        A.values().slice(0, 8).to_vector(),
        (order == BlockOrder::row_major ? Reals{.333, 0, .333, 1, 1, .5, 0, 0} : Reals{.333, .333, 0, 1, 1, 0, .5, 0}));
    const auto y = Dense<double>::filled(exec, 5, not_a_number);
    A.apply(dense<double>(exec, {1, 2, 3, 4, 5}), y);
    EXPECT_TRUE(holds(y, {5.333, 2.333, 2.333, 0, 0}, epsilon<double>));
  }
}

EXECUTOR_TEST(Arrays, PaddingIsNeverMultiplied) {
  const auto check = [&](Sparse<double> A, const Ints& padding) {
    for (const int slot : padding) fill(Dense<double>::view(exec, A.values().data() + slot, 1), not_a_number);
    for (const int width : {1, 2}) {
      const auto y = Dense<double>::zeros(exec, 5, width);
      A.apply(Dense<double>::filled(exec, 4, width, 1), y);
      EXPECT_TRUE(holds(y.column(width - 1), {1, 9, 0, 11, 7})) << A.name();
    }
    EXPECT_EQ(to_csr(A).nnz(), 7) << A.name();
  };
  check(to_ell(sample(exec)), {2, 5, 14});
  check(to_sell(sample(exec), {.slice = 2, .threads_per_row = 2}), {2, 7, 13});
  check(to_dia(sample(exec)), {0, 5, 14, 17});
  check(to_bsr(sample(exec), {.block_size = 3}), {10, 14, 26, 35});
}

}  // namespace
}  // namespace krylith::test

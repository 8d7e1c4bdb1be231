#include "krylith/survey.hpp"

#include <cmath>
#include <numeric>

#include "support/matrices.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

SCALAR_TEST(Survey, CountsWhatIsThereInAnyOrder) {
  // [4 -1 0; 0 0 0; 3 0 -2], with a repeat and a stored zero.
  const Survey A = survey(Csr<T>::from_vectors(exec, 3, 3, {0, 3, 3, 6}, {1, 0, 0, 2, 1, 0}, {-1, 3, 1, -2, 0, 3}));
  EXPECT_EQ(A.nnz, 5);
  EXPECT_EQ(A.stored_zeros, 1);
  EXPECT_DOUBLE_EQ(A.frobenius_norm, std::sqrt(30));
  EXPECT_EQ(std::pair(A.smallest_magnitude, A.largest_magnitude), std::pair(1.0, 4.0));
  EXPECT_FALSE(A.symmetric || A.hermitian || A.symmetric_pattern);
  EXPECT_DOUBLE_EQ(A.asymmetry, std::sqrt(20.0 / 100));
  EXPECT_EQ((std::vector{A.positive_diagonal, A.zero_diagonal, A.negative_diagonal, A.dominant_rows, A.bandwidth}),
            (std::vector<std::int64_t>{1, 1, 1, 1, 2}));
  ASSERT_EQ(A.row_lengths.size(), 3);
  EXPECT_EQ(A.row_lengths[1].length, 2);
  EXPECT_EQ(A.picture.counts, (std::vector<std::int64_t>{1, 1, 0, 0, 0, 0, 1, 1, 1}));
}

EXECUTOR_TEST(Survey, TellsTheKindsOfSymmetryApart) {
  const auto kinds = [&](const Matrix& matrix) {
    const Survey A = survey(csr<Number>(exec, matrix));
    return std::vector{A.symmetric, A.hermitian, A.symmetric_pattern};
  };
  EXPECT_EQ(kinds(from_rows({{1, 2}, {2, 0}})), (std::vector{true, true, true}));
  EXPECT_EQ(kinds(from_rows({{1, {2, 3}}, {{2, 3}, 1}})), (std::vector{true, false, true}));
  EXPECT_EQ(kinds(from_rows({{1, {2, 3}}, {{2, -3}, 1}})), (std::vector{false, true, true}));
  EXPECT_EQ(kinds(from_rows({{1, 1}, {1 + 0x1p-52, 1}})), (std::vector{false, false, true}));
  EXPECT_EQ(kinds(from_rows({{1, 0, 0}, {0, 1, 0}})), (std::vector{false, false, false}));
}

EXECUTOR_TEST(Survey, TakesAnySizeAndScale) {
  const Survey large = survey(csr<double>(exec, diagonal(Numbers(1000, 1e300))));
  EXPECT_DOUBLE_EQ(large.frobenius_norm, 1e300 * std::sqrt(1000));
  std::int64_t on_diagonal = 0;
  for (std::int64_t k = 0; k < large.picture.rows; ++k) on_diagonal += large.picture.counts.at(k * 257);
  EXPECT_EQ(on_diagonal, 1000);

  for (const auto& [rows, cols] : {std::pair(0, 0), {0, 3}, {3, 0}, {3, 3}}) {
    const Survey empty = survey(Csr<double>::from_triplets(exec, rows, cols, {}));
    EXPECT_EQ(empty.zero_diagonal, std::min(rows, cols));
    EXPECT_EQ(empty.frobenius_norm + empty.smallest_magnitude, 0);
  }
}

}  // namespace
}  // namespace krylith::test

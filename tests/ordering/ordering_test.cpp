#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "core/interruption.hpp"
#include "krylith/krylith.hpp"
#include "support/errors.hpp"
#include "support/typed_test.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

template <class T>
Csr<T> shuffled(const Csr<T>& A) {
  std::vector<std::int32_t> order(A.rows());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(order.size()));
  return permuted(A, Array<std::int32_t>::from_vector(A.executor(), order));
}

/// The entries below the diagonal of a Cholesky factor. Each column passes its later rows on to the first of them.
std::size_t factor_entries(const Matrix& A) {
  std::vector<std::set<std::int64_t>> below(A.rows());
  std::size_t entries = 0;
  for (std::int64_t j = 0; j < A.rows(); ++j) {
    std::set<std::int64_t>& rows = below[j];
    rows.insert(A.columns.begin() + A.row_offsets[j], A.columns.begin() + A.row_offsets[j + 1]);
    rows.erase(rows.begin(), rows.upper_bound(j));
    entries += rows.size();
    if (!rows.empty()) below[*rows.begin()].insert(rows.begin(), rows.end());
  }
  return entries;
}

SCALAR_TEST(Ordering, RcmFindsTheBandOfAShuffledGrid) {
  const Csr<T> A = shuffled(csr<T>(exec, diffusion(20)));
  EXPECT_GT(survey(A).bandwidth, 300);
  EXPECT_LE(survey(permuted(A, rcm_ordering(A))).bandwidth, 20);
}

SCALAR_TEST(Ordering, AmdFillsLessThanABand) {
  const Csr<T> arrow = csr<T>(exec, with_one_long_row(50, 3));
  EXPECT_EQ(factor_entries(arrays_of(permuted(arrow, amd_ordering(arrow)))), 49U);
  const Matrix grid = diffusion(30);
  const Csr<T> A = shuffled(csr<T>(exec, grid));
  EXPECT_LT(factor_entries(arrays_of(permuted(A, amd_ordering(A)))), factor_entries(grid) / 2);
}

EXECUTOR_TEST(Ordering, GivesAPermutationForAnyPatternAndFormat) {
  for (const Matrix& matrix : {Matrix{}, diagonal({1}), with_row_lengths({0, 0, 0}, 3),
                               with_row_lengths({0, 9, 1, 0, 2}, 5), power_law(300)}) {
    std::vector<std::int32_t> all(matrix.rows());
    std::iota(all.begin(), all.end(), 0);
    for (const auto& variant : every_format<double>(exec, matrix)) {
      for (const auto& order :
           {rcm_ordering(variant.matrix), amd_ordering(variant.matrix), nested_dissection_ordering(variant.matrix)}) {
        EXPECT_EQ(order.executor(), exec);
        EXPECT_TRUE(std::ranges::is_permutation(order.to_vector(), all)) << variant.name;
      }
    }
  }
}

EXECUTOR_TEST(Ordering, DependsOnlyOnThePatternWithItsTranspose) {
  const auto A = csr<double>(exec, power_law(300));
  const auto skew = add(1, A, -1, kl::transposed(A));
  EXPECT_EQ(rcm_ordering(A).to_vector(), rcm_ordering(skew).to_vector());
  EXPECT_EQ(amd_ordering(A).to_vector(), amd_ordering(skew).to_vector());
  EXPECT_EQ(nested_dissection_ordering(A).to_vector(), nested_dissection_ordering(skew).to_vector());
}

EXECUTOR_TEST(Ordering, RefusesARectangle) {
  const auto A = csr<double>(exec, with_row_lengths({1, 1}, 3));
  EXPECT_ERROR(rcm_ordering(A), InvalidArgument, "rcm_ordering needs a square matrix, but A is 2 x 3");
  EXPECT_ERROR(amd_ordering(A), InvalidArgument, "amd_ordering needs a square matrix");
}

// The matrix is too small for anything but the ordering itself to ask so often.
TEST(AmdOrdering, CanBeInterruptedWhileItRuns) {
  const auto A = csr<double>(Executor::cpu(), diffusion(150));
  int asked = 0;
  const detail::Interruptible interruptible([&] { return ++asked == 20; });
  EXPECT_THROW(amd_ordering(A), detail::Interrupted);
}

}  // namespace
}  // namespace krylith::test

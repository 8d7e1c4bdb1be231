// block_jacobi and fsai.

#include <algorithm>
#include <array>
#include <random>

#include "preconditioners/checks.hpp"
#include "support/errors.hpp"
#include "support/grids.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

/// Hermitian and definite, with no zeros.
Matrix full_block(std::int64_t order) {
  Matrix block{.cols = order};
  for (std::int64_t i = 0; i < order; ++i) {
    for (std::int64_t j = 0; j < order; ++j) {
      const auto distance = static_cast<double>(i - j);
      block.add(j, i == j ? Number(5) : Number(1, distance / 64) / (1 + distance * distance));
    }
    block.end_row();
  }
  return block;
}

Matrix full_blocks(const std::vector<std::int64_t>& orders) {
  Matrix matrix;
  for (const std::int64_t order : orders) matrix = side_by_side(matrix, full_block(order));
  return matrix;
}

template <class T>
testing::AssertionResult is_inverse(const Operator<T>& M, const System<T>& system) {
  return match(applied(M, numbers_in(system.b)), system.answer, 100 * epsilon<T>);
}

SCALAR_TEST(BlockJacobi, FindsBlocksOfDifferentSizes) {
  const Matrix matrix = full_blocks({3, 1, 6, 2, 32, 5});
  for (const Matrix& stored : {matrix, scrambled(matrix)}) {
    const System<T> system(exec, stored);
    EXPECT_TRUE(is_inverse(block_jacobi(system.A), system));
  }
}

SCALAR_TEST(BlockJacobi, TakesAGivenSizeAndPivots) {
  const auto A = csr<T>(exec, from_rows({{0, 2, 7}, {4, 0, 0}, {9, 0, 8}}));
  EXPECT_TRUE(match(applied(block_jacobi(A, {.block_size = 2}), {4, 4, 24}), {1, 2, 3}, 4 * epsilon<T>));
}

EXECUTOR_TEST(BlockJacobi, FindsTheNodesOfACoupledProblem) {
  const System<double> system(exec, from_gallery("block3", 6));
  const Numbers r = fractions(system.A.rows(), 1);
  EXPECT_TRUE(match(applied(block_jacobi(system.A), r), applied(block_jacobi(system.A, {.block_size = 3}), r), 1e-14));
  EXPECT_LT(iterations_with(block_jacobi(system.A), system), iterations_with(jacobi(system.A), system));
}

EXECUTOR_TEST(BlockJacobi, LeavesASingularBlockToJacobi) {
  const auto A = csr<double>(exec, from_rows({{2, 2, 1}, {4, 4, 0}, {1, 0, 8}}));
  const auto M = block_jacobi(A, {.block_size = 2});
  EXPECT_TRUE(match(applied(M, {2, 8, 24}), {1, 2, 3}));
  const Result result = Gmres<double>(A, M).solve(dense<double>(exec, {1, 1, 1}), Dense<double>::zeros(exec, 3));
  ASSERT_EQ(result.warnings().size(), 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "row 0", result.warnings()[0]);
  EXPECT_ERROR(block_jacobi(A, {.block_size = 33}), InvalidArgument, "block_size");
}

SCALAR_TEST(BlockJacobi, FindsASingularBlockWithZerosOnItsDiagonal) {
  for (const double a : {0.1, 0.7, 1.3, 1e-6}) {
    for (const double b : {0.3, 0.9, 11.0}) {
      const auto M = block_jacobi(csr<T>(exec, from_rows({{1, a, b}, {a, 0, 0}, {b, 0, 0}})), {.block_size = 3});
      EXPECT_TRUE(match(applied(M, {1, 2, 3}), {1, 2, 3})) << a << " and " << b;
    }
  }
}

EXECUTOR_TEST(BlockJacobi, FindsALargeSingularBlock) {
  for (int seed = 1; seed <= 20; ++seed) {
    const auto weight = [&](int i, int j) { return 1.0 + (i * j * seed + i + j) % 17; };
    Matrix laplacian{.cols = 32};
    for (int i = 0; i < 32; ++i) {
      double sum = 0;
      for (int j = 0; j < 32; ++j) sum += j == i ? 0 : weight(i, j);
      for (int j = 0; j < 32; ++j) laplacian.add(j, j == i ? sum : -weight(i, j));
      laplacian.end_row();
    }
    const auto A = csr<double>(exec, laplacian);
    EXPECT_TRUE(match(applied(block_jacobi(A), Numbers(32, 1)), applied(jacobi(A), Numbers(32, 1)), 1e-14)) << seed;
  }
}

SCALAR_TEST(BlockJacobi, FindsEveryBlockWithDependentRows) {
  constexpr int size = 6;
  Matrix matrix{.cols = std::int64_t{2000} * size};
  std::mt19937 random(matrix.cols);
  const auto draw = [&] { return static_cast<double>(1 + random() % 99); };
  for (std::int64_t first = 0; first < matrix.cols; first += size) {
    std::array<std::array<double, size>, size> block{};
    for (int term = 1; term < size; ++term) {  // each term has rank one, and is exact even in float
      std::array<double, size> v;
      std::ranges::generate(v, draw);
      for (auto& row : block) {
        const double u = draw();
        for (int j = 0; j < size; ++j) row[j] += u * v[j];
      }
    }
    for (const auto& row : block) {
      for (int j = 0; j < size; ++j) matrix.add(first + j, row[j]);
      matrix.end_row();
    }
  }
  const auto A = csr<T>(exec, matrix);
  const Numbers r(A.rows(), 1);
  EXPECT_TRUE(match(applied(block_jacobi(A, {.block_size = size}), r), applied(jacobi(A), r), 4 * epsilon<T>));
}

SCALAR_TEST(BlockJacobi, InvertsABlockWhoseRowsAndColumnsDifferInScale) {
  const auto A = csr<T>(exec, from_rows({{2e-12, 1e-24}, {1, 3e-12}}));
  const Numbers x = applied(block_jacobi(A, {.block_size = 2}), {3e-12, 4});
  EXPECT_TRUE(match({x[0], 1e-12 * x[1]}, {1, 1}, 8 * epsilon<T>));
}

SCALAR_TEST(Fsai, IsTheInverseWhereThePatternIsFull) {
  const Matrix matrix = full_blocks({4, 1, 32, 9, 17});
  for (const Matrix& stored : {matrix, scrambled(matrix)}) {
    const System<T> system(exec, stored);
    EXPECT_TRUE(is_inverse(fsai(system.A), system));
  }
}

SCALAR_TEST(Fsai, IsDefiniteAndCutsTheIterations) {
  for (const Matrix& matrix : {diffusion(30), full_block(70)}) {
    const System<T> system(exec, matrix);
    expect_hermitian_and_definite(fsai(system.A), 100 * epsilon<T>);
    EXPECT_LT(iterations_with(fsai(system.A), system, "cg"), iterations_with(jacobi(system.A), system, "cg"));
  }
}

EXECUTOR_TEST(ApproximateInverses, TakeANegativeDefiniteMatrix) {
  Matrix matrix = full_blocks({3, 4});
  matrix.values = scaled(-1, matrix.values);
  const System<double> system(exec, matrix);
  for (const auto& M : {block_jacobi(system.A), fsai(system.A), ic0(system.A)})
    EXPECT_TRUE(is_inverse(M, system)) << M.name();
}

SCALAR_TEST(ApproximateInverses, FollowNewValuesAtARefresh) {
  Matrix changed = full_blocks({3, 4});
  changed.values = scaled(8, changed.values);
  changed.values[0] *= 2;
  const System<T> expected(exec, changed);
  const auto A = csr<T>(exec, full_blocks({3, 4}));
  std::vector preconditioners{block_jacobi(A), fsai(A)};
  set_values(A, changed.values);
  for (Operator<T>& M : preconditioners) {
    EXPECT_FALSE(is_inverse(M, expected));
    M.refresh();
    EXPECT_TRUE(is_inverse(M, expected)) << M.name();
  }
}

EXECUTOR_TEST(ApproximateInverses, TakeEveryFormat) {
  const Matrix matrix = full_blocks({4, 4, 4});
  const System<double> system(exec, matrix);
  for (const auto& variant : every_format<double>(exec, matrix)) {
    EXPECT_TRUE(is_inverse(block_jacobi(variant.matrix, {.block_size = 4}), system)) << variant.name;
    EXPECT_TRUE(is_inverse(fsai(variant.matrix), system)) << variant.name;
  }
}

}  // namespace
}  // namespace krylith::test

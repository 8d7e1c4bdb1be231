// Matrices that can't be eliminated in just any order, and singular ones.

#include <numeric>

#include "direct/systems.hpp"

namespace krylith::test {
namespace {

template <class T>
void expect_inverse(const Executor& exec, const Matrix& matrix, const FactorOptions& options = {}) {
  const Direct<T> factors(csr<T>(exec, matrix), {.factor = options});
  EXPECT_FALSE(factors.summary().is_singular);
  EXPECT_TRUE(inverts_both_ways(factors, matrix, is_single<T> ? 2e-3 : 1e-5));
}

SCALAR_TEST(Pivoting, NeedsNoDiagonalInASymmetricMatrix) {
  const Matrix matrix = full(70, [](auto i, auto j, Number a) { return i == j ? 0 : i > j ? a : std::conj(a); });
  expect_inverse<T>(exec, matrix);
  EXPECT_EQ(Direct<T>(csr<T>(exec, matrix)).summary().method, "ldl");
  expect_inverse<T>(exec, full(70, [](auto i, auto j, Number a) { return i == j ? 0 : a; }));
}

EXECUTOR_TEST(Pivoting, KeepsPairsOfZeroDiagonalsTogether) {
  // [0 K; K^H 0], and one more unknown that shifts the pairs against the blocks.
  const Matrix K = convection(20);
  const std::int64_t n = K.rows();
  Entries entries(2 * n + 1);
  for (const auto& [place, value] : Entries(n, K).values) entries.set_hermitian(place.first, n + place.second, value);
  for (std::int64_t i = 0; i <= 2 * n; i += 50) entries.set_hermitian(2 * n, i, i == 2 * n ? 1 : 0.01);
  expect_inverse<double>(exec, entries.matrix());
  EXPECT_EQ(Direct<double>(csr<double>(exec, entries.matrix())).summary().method, "ldl");
}

SCALAR_TEST(Pivoting, FindsADiagonalAmongShuffledColumns) {
  Matrix matrix = convection(16);
  std::vector<std::int64_t> place(matrix.cols);
  std::iota(place.begin(), place.end(), 0);
  std::ranges::shuffle(place, std::mt19937(place.size()));
  for (std::int64_t& j : matrix.columns) j = place[j];
  expect_inverse<T>(exec, matrix);
  expect_inverse<T>(exec, matrix, {.matching = false});
  expect_inverse<T>(exec, matrix, {.equilibration = false, .matching = false, .ordering = Ordering::natural});
}

/// Every diagonal is strong, but the first block of pivots has rank one. Only pivots from beyond it will do.
SCALAR_TEST(Pivoting, ReachesBeyondASingularBlock) {
  for (const double skew : {1.0, 0.5}) {
    const Matrix matrix = full(100, [=](auto i, auto j, Number a) {
      return i < 40 && j < 40 ? 1 : i == j ? 2 : i > j ? a : skew * std::conj(a);
    });
    expect_inverse<T>(exec, matrix, {.ordering = Ordering::natural});
  }
}

EXECUTOR_TEST(Pivoting, SolvesRandomSparseMatricesWithCancellingEntries) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    Entries entries(20 + random() % 200);
    const auto any = [&] { return static_cast<std::int64_t>(random() % entries.order); };
    for (std::int64_t k = 0; k < 3 * entries.order; ++k) {
      const std::int64_t i = any();
      const std::int64_t j = any();
      entries.values[{i, j}] = random() % 2 == 0 ? 1 : -1;
      if (seed % 2 == 0) entries.values[{j, i}] = entries.values[{i, j}];
    }
    // Many of them are singular, but b is in the range.
    const System<double> system(exec, entries.matrix());
    const Dense<double> x = system.zeros();
    Direct<double>(system.A).apply(system.b, x);
    EXPECT_LT(true_residual(system.A, system.b, x), 1e-8) << "seed " << seed;
  }
}

EXECUTOR_TEST(Pivoting, DoesNotTieWeakRowsTogetherThroughAHub) {
  Entries entries(2001);
  for (std::int64_t i = 0; i < 2000; ++i) {
    entries.set_hermitian(i, i, 1e-4);
    entries.set_hermitian(2000, i, 1);
  }
  entries.set_hermitian(2000, 2000, -1);
  expect_inverse<double>(exec, entries.matrix());
  EXPECT_EQ(Direct<double>(csr<double>(exec, entries.matrix())).summary().entries, 4001);
}

EXECUTOR_TEST(Scaling, ShowsAnAsymmetryThatLargeEntriesHide) {
  const FactorSummary summary =
      Direct<double>(csr<double>(exec, from_rows({{2, 1, 1e14}, {0, 2, 1e14}, {1e14, 1e14, 1e29}}))).summary();
  EXPECT_EQ(summary.method, "lu");
  EXPECT_NEAR(summary.log_determinant, std::log(3.7e29), 1e-12);
}

EXECUTOR_TEST(Scaling, KeepsACouplingWhoseRatioWouldOverflow) {
  const auto x = Dense<double>::zeros(exec, 2);
  Direct<double>(csr<double>(exec, from_rows({{1e-160, 0}, {1e160, 1e160}})))
      .apply(dense<double>(exec, {1e-160, 2e160}), x);
  EXPECT_TRUE(holds(x, {1, 1}, 1e-14));
}

EXECUTOR_TEST(Scaling, OfASymmetricMatrixWithoutADiagonalIsUndone) {
  const Matrix K = diffusion(10);
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Numbers exponents = fractions(200, seed);
    const auto unit = [&](std::int64_t i) { return std::pow(1e20, exponents[i].real()); };
    Entries entries(200);
    for (const auto& [place, value] : Entries(100, K).values)
      entries.set_hermitian(place.first, 100 + place.second, unit(place.first) * unit(100 + place.second) * value);
    const FactorSummary summary = Direct<double>(csr<double>(exec, entries.matrix())).summary();
    EXPECT_FALSE(summary.is_singular) << "seed " << seed;
  }
}

EXECUTOR_TEST(WideSystems, GetTheShortestSolution) {
  // The divergence on a grid's edges, whose shortest solutions are gradients.
  constexpr std::int64_t side = 30;
  Matrix gradient{.cols = side * side};
  for (std::int64_t k = 0; k < side * side; ++k) {
    for (const std::int64_t before : {k % side > 0 ? k - 1 : -1, k - side}) {
      if (before >= 0) gradient.add(before, -1);
      gradient.add(k, 1);
      gradient.end_row();
    }
  }
  const Matrix divergence = transposed(gradient);
  const Numbers shortest = reference_product<double>(gradient, fractions(side * side, 1));
  const auto x = Dense<double>::zeros(exec, divergence.cols);
  const Dense<double> b = dense<double>(exec, reference_product<double>(divergence, shortest));
  EXPECT_TRUE(converged(Direct<double>(csr<double>(exec, divergence)).solve(b, x)));
  EXPECT_TRUE(holds(x, shortest, 1e-8));
}

EXECUTOR_TEST(Singular, CountsNoOtherSmallPivotAsZero) {
  const Matrix floating = shifted_by(matrix_of({.side = 100, .insulated = true}), 0, 0.1);
  const Matrix matrix = side_by_side(from_rows({{1, 1}, {1, 1 - 1e-10}}), floating);
  EXPECT_EQ(Direct<double>(csr<double>(exec, matrix)).summary().inertia, (Inertia{10'000, 1, 1}));
}

EXECUTOR_TEST(Singular, IsLeftOpenByFactorsInFloat) {
  for (const double shift : {0.0, 1e-9, -1e-8}) {
    const Csr<double> A = csr<double>(exec, shifted_by(matrix_of({.side = 30, .insulated = true}), shift));
    const FactorSummary summary = Direct<double>(A, {.mixed_precision = true}).summary();
    EXPECT_FALSE(summary.is_singular || summary.inertia) << shift;
    EXPECT_TRUE(std::isnan(summary.log_determinant)) << shift;
  }
}

EXECUTOR_TEST(Singular, IsNamedAndSolvedIfConsistent) {
  const auto rough = [](int x, int y, int /*z*/) { return 1 + 0.3 * std::sin(x * y); };
  const Matrix floating = matrix_of({.side = 30, .coefficient = rough, .insulated = true});
  for (const int parts : {1, 2}) {
    const System<double> system(exec, parts == 1 ? floating : side_by_side(floating, floating));
    Direct<double> solver(system.A);
    const Dense<double> x = system.zeros();
    const Result result = solver.solve(system.b, x);
    EXPECT_TRUE(converged(result));
    EXPECT_LT(true_residual(system.A, system.b, x), 1e-11);
    EXPECT_TRUE(solver.summary().is_singular);
    EXPECT_EQ(solver.summary().inertia, (Inertia{std::int64_t{899} * parts, 0, parts}));
    EXPECT_EQ(solver.summary().log_determinant, -infinity);
    ASSERT_FALSE(result.warnings().empty());
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "singular", result.warnings().front());
  }
}

EXECUTOR_TEST(Singular, IsMendedByARefreshWithOrWithoutMatching) {
  for (const bool matching : {true, false}) {
    Csr<double> A = csr<double>(exec, from_rows({{1, 2, 0}, {2, 4, 0}, {0, 1, 3}}));
    Direct<double> factors(A, {.factor = {.matching = matching}});
    factors.refresh();
    EXPECT_TRUE(factors.summary().is_singular);
    fill(Dense<double>::view(exec, A.values().data(), 1), 5);
    factors.refresh();
    EXPECT_FALSE(factors.summary().is_singular);
    EXPECT_TRUE(inverts_both_ways(factors, from_rows({{5, 2, 0}, {2, 4, 0}, {0, 1, 3}}), 1e-10));
  }
}

EXECUTOR_TEST(Singular, IsNotSaidOfAnIllConditionedMatrix) {
  const Matrix matrix = shifted_by(matrix_of({.side = 30, .insulated = true}), 1e-13);
  EXPECT_FALSE(Direct<double>(csr<double>(exec, matrix)).summary().is_singular);
}

}  // namespace
}  // namespace krylith::test

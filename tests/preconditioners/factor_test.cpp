// ic0, ilu0 and ilut, and the analysis that they share.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "preconditioners/checks.hpp"
#include "support/errors.hpp"
#include "support/grids.hpp"
#include "support/layouts.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

template <class T>
constexpr std::array factorisations = {ic0<T>, ilu0<T>, ilut<T>};

constexpr FactorOptions unprepared{.equilibration = false, .matching = false, .ordering = Ordering::natural};
constexpr FactorOptions without_dropping{.drop_tolerance = 0, .fill_limit = infinity};

/// Hermitian, and eliminated without fill.
Matrix tridiagonal(std::int64_t order) {
  Matrix matrix{.cols = order};
  for (std::int64_t i = 0; i < order; ++i) {
    if (i > 0) matrix.add(i - 1, Number(-1, -0.5));
    matrix.add(i, static_cast<double>(3 + i % 3));
    if (i + 1 < order) matrix.add(i + 1, Number(-1, 0.5));
    matrix.end_row();
  }
  return matrix;
}

/// With its columns in a random order, which leaves the diagonal empty.
Matrix with_columns_shuffled(Matrix matrix) {
  std::vector<std::int64_t> place(matrix.cols);
  std::iota(place.begin(), place.end(), 0);
  std::ranges::shuffle(place, std::mt19937(place.size()));
  for (std::int64_t& j : matrix.columns) j = place[j];
  return matrix;
}

template <class T>
testing::AssertionResult inverts(const Operator<T>& M, const System<T>& system) {
  return match(applied(M, numbers_in(system.b)), system.answer, 200 * epsilon<T>);
}

SCALAR_TEST(Factors, AreExactWhereThereIsNoFill) {
  for (const Matrix& matrix : {tridiagonal(300), scrambled(tridiagonal(7))}) {
    const System<T> system(exec, matrix);
    for (const auto factorise : factorisations<T>) EXPECT_TRUE(inverts(factorise(system.A, {}), system));
  }
}

SCALAR_TEST(Factors, WithoutFillDropJustTheFill) {
  // L U is A with 1/4 where the two spokes would fill in.
  const auto A = csr<T>(exec, from_rows({{4, 1, 1}, {1, 4, 0}, {1, 0, 4}}));
  for (const auto& M : {ic0(A), ilu0(A), ilu0(A, unprepared)})
    EXPECT_TRUE(match(applied(M, {9, 9.75, 13.5}), {1, 2, 3}, 16 * epsilon<T>)) << M.name();
}

SCALAR_TEST(Ilut, IsExactIfItDropsNothing) {
  const System<T> system(exec, with_columns_shuffled(convection(13)));
  for (const Ordering ordering : {Ordering::natural, Ordering::rcm, Ordering::amd}) {
    for (const bool matching : {false, true}) {
      const FactorOptions options{.matching = matching,
                                  .ordering = ordering,
                                  .drop_tolerance = 0,
                                  .fill_limit = infinity,
                                  .pivot_threshold = 1};
      EXPECT_TRUE(inverts(ilut(system.A, options), system)) << to_string(ordering) << ", matching " << matching;
    }
  }
}

SCALAR_TEST(Factors, CutTheIterations) {
  const System<T> definite(exec, diffusion(30));
  EXPECT_LE(2 * iterations_with(ic0(definite.A), definite, "cg"), iterations_with(jacobi(definite.A), definite, "cg"));
  const System<T> general(exec, convection(30));
  const std::int64_t without_fill = iterations_with(ilu0(general.A), general, "gmres");
  EXPECT_LE(2 * without_fill, iterations_with(jacobi(general.A), general, "gmres"));
  EXPECT_LE(2 * iterations_with(ilut(general.A), general, "gmres"), without_fill);
}

EXECUTOR_TEST(Ilut, KeepsToItsFillLimit) {
  const System<double> system(exec, from_gallery("diffusion5", 30));
  const auto iterations = [&](double limit) {
    return iterations_with(ilut(system.A, {.drop_tolerance = 0, .fill_limit = limit}), system, "gmres");
  };
  EXPECT_GT(iterations(1), iterations(2));
  EXPECT_GT(iterations(2), 1);
  EXPECT_EQ(iterations(100), 1);
}

EXECUTOR_TEST(Analysis, RcmFindsTheBandOfAShuffledMatrix) {
  const System<double> system(exec, shuffled(tridiagonal(200)));
  EXPECT_FALSE(inverts(ic0(system.A), system));
  EXPECT_TRUE(inverts(ic0(system.A, {.ordering = Ordering::rcm}), system));
}

EXECUTOR_TEST(Analysis, AmdPutsAHubLast) {
  constexpr std::int64_t order = 40;
  Matrix arrow{.cols = order};
  for (std::int64_t i = 0; i < order; ++i) {
    for (std::int64_t j = 0; j < (i == 0 ? order : 1); ++j) arrow.add(j, 1);
    arrow.add(i, 12);
    arrow.end_row();
  }
  const System<double> system(exec, arrow);
  EXPECT_FALSE(inverts(ilu0(system.A), system));
  EXPECT_TRUE(inverts(ilu0(system.A, {.ordering = Ordering::amd}), system));
}

EXECUTOR_TEST(Analysis, MatchingBringsTheLargestProductToTheDiagonal) {
  // Taking the 10 would leave the 0.001, and elimination in that order would fill in.
  const System<double> greedy_fails(exec, from_rows({{10, 9, 0}, {9, 0, 0.001}, {0, 0, 1}}));
  EXPECT_TRUE(inverts(ilu0(greedy_fails.A), greedy_fails));

  const System<double> system(exec, with_columns_shuffled(convection(12)));
  EXPECT_LE(iterations_with(ilu0(system.A), system, "gmres"), 30);
}

EXECUTOR_TEST(Analysis, EquilibrationUndoesUnitsOfUnknowns) {
  Matrix matrix = convection(12);
  const System<double> plain(exec, matrix);
  const auto unit = [](std::int64_t j) { return std::ldexp(1.0, static_cast<int>(j * 37 % 40) - 20); };
  for (std::size_t k = 0; k < matrix.values.size(); ++k) matrix.values[k] *= unit(matrix.columns[k]);
  const auto answer_by = [&](const FactorOptions& options) {
    Numbers x = applied(ilut(csr<double>(exec, matrix), options), numbers_in(plain.b));
    for (std::int64_t j = 0; j < matrix.cols; ++j) x[j] *= unit(j);
    return x;
  };
  EXPECT_TRUE(match(answer_by({}), plain.answer, 0.01));
  EXPECT_FALSE(match(answer_by(unprepared), plain.answer, 0.01));
}

SCALAR_TEST(Ic0, ShiftsTheDiagonalUntilItSucceeds) {
  // Kershaw's matrix (1978) is definite, and yet IC(0)'s last pivot is -5.
  const Matrix kershaw = from_rows({{3, -2, 0, 2}, {-2, 3, -2, 0}, {0, -2, 3, -2}, {2, 0, -2, 3}});
  const System<T> system(exec, kershaw);
  expect_hermitian_and_definite(ic0(system.A), 100 * epsilon<T>);
  EXPECT_LE(iterations_with(ic0(system.A), system, "cg"), 6);
  expect_hermitian_and_definite(ic0(csr<T>(exec, diffusion(9))), 100 * epsilon<T>);
}

EXECUTOR_TEST(Ilu0, AddsAMissingDiagonalToThePattern) {
  const auto A = csr<double>(exec, from_rows({{2, 1}, {1, 0}}));
  for (const FactorOptions& options : {FactorOptions{}, unprepared})
    EXPECT_TRUE(match(applied(ilu0(A, options), {4, 1}), {1, 2}, 1e-14));
}

SCALAR_TEST(Factors, FollowNewValuesAtARefresh) {
  Matrix changed = tridiagonal(50);
  changed.values = scaled(1000, changed.values);
  changed.values[0] *= 3;
  const System<T> expected(exec, changed);
  for (const auto factorise : factorisations<T>) {
    const auto A = csr<T>(exec, tridiagonal(50));
    Operator<T> M = factorise(A, {});
    set_values(A, changed.values);
    EXPECT_FALSE(inverts(M, expected));
    M.refresh();
    EXPECT_TRUE(inverts(M, expected)) << M.name();
  }
}

EXECUTOR_TEST(Factors, ForgetAtARefreshThatAWasSingular) {
  const System<double> regular(exec, tridiagonal(50));
  for (const SolveOptions& options : {SolveOptions{.preconditioner = "ilu0"}, SolveOptions{.solver = "direct"}}) {
    const auto A = csr<double>(exec, tridiagonal(50));
    set_values(A, Numbers(A.nnz()));
    Solver<double> solver(A, options);
    EXPECT_FALSE(solver.solve(regular.b, regular.zeros()).warnings().empty());
    set_values(A, tridiagonal(50).values);
    solver.refresh();
    const Result result = solver.solve(regular.b, regular.zeros());
    EXPECT_TRUE(converged(result) && result.warnings().empty()) << result;
  }
}

EXECUTOR_TEST(Factors, MatchAgainIfNewValuesCallForIt) {
  const Matrix matrix = from_gallery("convection7", 6);
  const System<double> system(exec, matrix);
  Numbers hollow = matrix.values;
  std::ranges::replace_if(hollow, [](Number a) { return a.real() > 0; }, 0);
  for (const auto factorise : {ilu0<double>, ilut<double>}) {
    const auto A = csr<double>(exec, matrix);
    set_values(A, hollow);
    Operator<double> M = factorise(A, {});
    set_values(A, matrix.values);
    M.refresh();
    EXPECT_TRUE(same_bits(applied(M, system.answer), applied(factorise(system.A, {}), system.answer))) << M.name();
  }
}

EXECUTOR_TEST(Factors, FollowAChangeOfScaleOverTheWholeRange) {
  const Numbers values = tridiagonal(50).values;
  const Numbers r = fractions(50, 1);
  for (const auto factorise : factorisations<double>) {
    const auto A = csr<double>(exec, tridiagonal(50));
    set_values(A, scaled(1e170, values));
    Operator<double> M = factorise(A, {});
    set_values(A, scaled(1e-170, values));
    M.refresh();
    EXPECT_TRUE(match(applied(M, r), applied(factorise(A, {}), r), 1e-12)) << M.name();
  }
}

EXECUTOR_TEST(Factors, TakeEveryFormatAndLayout) {
  const Matrix matrix = convection(6);
  const System<double> system(exec, matrix);
  for (const auto& variant : every_format<double>(exec, matrix))
    EXPECT_TRUE(inverts(ilut(variant.matrix, without_dropping), system)) << variant.name;

  const auto M = ilu0(csr<double>(exec, diagonal({2, 4})));
  for (const auto& [name, strides] : layouts(2, 2)) {
    Embedded<double> x(exec, {2, 8, 6, 16}, 2, strides);
    Embedded<double> y(exec, {1, 1, 1, 1}, 2, strides);
    M.apply(3, x.view(), -1, y.view());
    EXPECT_TRUE(holds(y.view(), {2, 5, 8, 11}, 1e-15)) << name;
  }
}

EXECUTOR_TEST(Factors, SolveLongChainsAndLongRows) {
  const System<double> chain(exec, tridiagonal(5000));
  EXPECT_TRUE(inverts(ilu0(chain.A), chain));
  Matrix full{.cols = 150};
  const Numbers entries = fractions(150L * 150, 1);
  for (std::int64_t i = 0; i < 150; ++i) {
    for (std::int64_t j = 0; j < 150; ++j) full.add(j, entries[150 * i + j] + (i == j ? 30. : 0.));
    full.end_row();
  }
  const System<double> system(exec, full);
  EXPECT_TRUE(inverts(ilu0(system.A), system));
}

EXECUTOR_TEST(Factors, PassANanOnWithoutWaitingForIt) {
  const auto M = ilu0(csr<double>(exec, tridiagonal(100)));
  Numbers r(100, 1);
  r[3] = std::bit_cast<double>(~std::uint64_t{0});
  EXPECT_TRUE(std::isnan(applied(M, r)[99].real()));
}

EXECUTOR_TEST(Factors, RefuseWhatTheyCannotFactorise) {
  const auto A = csr<double>(exec, small_symmetric());
  for (const auto factorise : factorisations<double>) {
    EXPECT_ERROR(factorise(csr<double>(exec, from_rows({{1, 2, 3}})), {}), InvalidArgument, "1 x 3");
    EXPECT_ERROR(factorise(as_callable<double>(A), {}), InvalidArgument, "entries");
    EXPECT_ERROR(factorise(csr<double>(exec, diagonal({1, not_a_number})), {}), InvalidArgument, "row 1");
  }
  const Matrix vast = from_rows({{1, Number(1e308, 1e308)}, {Number(1e308, -1e308), 1}});
  EXPECT_ERROR(ic0(csr<std::complex<double>>(exec, vast), unprepared), InvalidArgument, "overflows");
  EXPECT_ERROR(ilut(A, {.drop_tolerance = -1}), InvalidArgument, "drop_tolerance");
  EXPECT_ERROR(ilut(A, {.fill_limit = 0.5}), InvalidArgument, "fill_limit");
  EXPECT_ERROR(ilut(A, {.pivot_threshold = not_a_number}), InvalidArgument, "pivot_threshold");
}

}  // namespace
}  // namespace krylith::test

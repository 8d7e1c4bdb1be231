// The kinds of factorisation, and what they tell of A.

#include <numbers>

#include "direct/systems.hpp"
#include "krylith/gallery.hpp"
#include "preconditioners/checks.hpp"
#include "support/errors.hpp"
#include "support/layouts.hpp"

namespace krylith::test {
namespace {

template <class T>
constexpr double exact = is_single<T> ? 3e-5 : 1e-11;

template <class T>
void expect_method(const Executor& exec, const Matrix& matrix, const std::string& method) {
  const Direct<T> factors(csr<T>(exec, matrix));
  EXPECT_EQ(factors.summary().method, method);
  EXPECT_FALSE(factors.summary().is_singular) << method;
  EXPECT_TRUE(inverts_both_ways(factors, matrix, exact<T>)) << method;
}

SCALAR_TEST(Factors, FollowTheSymmetryOfTheMatrix) {
  expect_method<T>(exec, diffusion(24), "cholesky");
  expect_method<T>(exec, shifted_by(diffusion(24), 0, -1), "cholesky");
  expect_method<T>(exec, saddle_point(20), "ldl");
  expect_method<T>(exec, complex_symmetric(diffusion(24)), is_complex<T> ? "ldl" : "cholesky");
  expect_method<T>(exec, scrambled(convection(24)), "lu");
}

/// Two dense blocks that meet in a third, so that both the pivots and the contributions span several strips.
Matrix overlapping_blocks(std::int64_t size, double drift) {
  const Numbers random = fractions(3 * size, 2);
  Matrix matrix{.cols = 3 * size};
  for (std::int64_t i = 0; i < 3 * size; ++i) {
    for (std::int64_t j = 0; j < 3 * size; ++j) {
      if (i / size != j / size && std::max(i, j) < 2 * size) continue;
      const Number below = random[(i * j + i + j) % (3 * size)];
      matrix.add(j, i == j ? Number(i % 2 == 0 ? 150 : -150) : i > j ? below : std::conj(below) + drift);
    }
    matrix.end_row();
  }
  return matrix;
}

EXECUTOR_TEST(Factors, HaveFrontsOfSeveralStrips) {
  if (exec == Executor::reference()) GTEST_SKIP() << "it shares the CPU's kernels";
  for (const double drift : {0.0, 0.01}) {
    const Matrix matrix = overlapping_blocks(530, drift);
    const Direct<double> factors(csr<double>(exec, matrix), {.factor = {.ordering = Ordering::natural}});
    EXPECT_EQ(factors.summary().method, drift == 0 ? "ldl" : "lu");
    EXPECT_TRUE(inverts_both_ways(factors, matrix, 1e-12));
  }
}

/// Only so large a factorisation goes through cuBLAS.
SCALAR_TEST(Factors, HaveFrontsOfThousandsOfRows) {
  if (!exec.is_gpu()) GTEST_SKIP() << "it would take minutes on the CPU";
  for (const char* name : {"diffusion7", "convection7"}) {
    const Csr<T> A = gallery<T>(name, 96, exec);
    const Dense<T> x = dense<T>(exec, small_integers(A.rows(), 1));
    const auto b = Dense<T>::zeros(exec, A.rows());
    A.apply(x, b);
    // A double matrix in mixed precision gets float factors.
    for (const bool in_float : {false, true}) {
      const Direct<T> factors(A, {.mixed_precision = in_float});
      EXPECT_GT(factors.summary().operations, 1e12);
      EXPECT_EQ(factors.summary().in_float, in_float && !is_single<T>);
      const auto found = Dense<T>::zeros(exec, A.rows());
      factors.apply(b, found);
      EXPECT_TRUE(holds(found, numbers_in(x), in_float || is_single<T> ? 1e-2 : 1e-10)) << name;
    }
  }
}

EXECUTOR_TEST(Factors, ServeAsAPreconditionerAndOnTheCoarsestLevel) {
  const System<double> system(exec, from_gallery("diffusion5", 60));
  const Result exact_result =
      kl::solve(system.A, system.b, system.zeros(), {.preconditioner = "direct", .rtol = 1e-10});
  EXPECT_EQ(exact_result.solver(), "cg");
  EXPECT_EQ(exact_result.iterations(), 1);
  EXPECT_EQ(exact_result.factor_summary().value().method, "cholesky");

  SolveOptions options{.preconditioner = "amg", .rtol = 1e-10};
  options.amg.coarsest_rows = 2000;
  options.amg.coarsest_solver = [](const Csr<double>& coarse) -> Operator<double> { return Direct<double>(coarse); };
  const Result two_levels = kl::solve(system.A, system.b, system.zeros(), options);
  EXPECT_TRUE(converged(two_levels));
  EXPECT_EQ(two_levels.solver(), "cg");
  EXPECT_LT(two_levels.iterations(), 20);
}

EXECUTOR_TEST(Factors, AreRightUnderEveryOrdering) {
  const Matrix matrix = shuffled(from_gallery("diffusion7", 9));
  std::vector<std::int64_t> entries;
  for (const Ordering ordering : {Ordering::natural, Ordering::rcm, Ordering::amd, Ordering::nested_dissection}) {
    const Direct<double> factors(csr<double>(exec, matrix), {.factor = {.ordering = ordering}});
    EXPECT_TRUE(inverts_both_ways(factors, matrix, 1e-11)) << to_string(ordering);
    entries.push_back(factors.summary().entries);
  }
  EXPECT_GT(entries[0], entries[1]);
  EXPECT_GT(entries[1], std::max(entries[2], entries[3]));
}

EXECUTOR_TEST(Factors, CountTheirEntriesAndOperations) {
  const SolveOptions natural{.factor = {.ordering = Ordering::natural}};
  EXPECT_EQ(Direct<double>(csr<double>(exec, chain(std::vector<double>(101, 1))), natural).summary().entries, 199);
  const auto dense_summary =
      Direct<double>(csr<double>(exec, full(10, [](auto i, auto j, Number a) { return i == j  ? 20
                                                                                      : i > j ? a
                                                                                              : -a; })))
          .summary();
  EXPECT_EQ(dense_summary.entries, 100);
  EXPECT_NEAR(dense_summary.operations, 2000 / 3.0, 200);
}

EXECUTOR_TEST(Factors, StaySymmetricDespiteRoundingAndIdentityRows) {
  Matrix matrix = shifted_by(diffusion(12), 0, 1e-14);
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
      if (matrix.columns[k] > i) matrix.values[k] *= 1 + 0x1p-50;
      if (i % 12 == 0) matrix.values[k] = matrix.columns[k] == i ? 1e-13 : 0;
    }
  }
  expect_method<double>(exec, matrix, "cholesky");
  expect_method<std::complex<double>>(exec, matrix, "cholesky");
}

SCALAR_TEST(Factors, StaySymmetricDespiteTheUnitsAndSignsOfRows) {
  const auto in_units = [](Matrix matrix) {
    for (std::int64_t i = 0; i < matrix.rows(); ++i) {
      for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k)
        matrix.values[k] *= i == 5 ? -0.5 : (i % 2 == 0 ? 1 : 4);
    }
    return matrix;
  };
  expect_method<T>(exec, in_units(saddle_point(10)), "ldl");
  expect_method<T>(exec, in_units(diffusion(10)), "cholesky");

  const Csr<T> A = csr<T>(exec, diffusion(10));
  Direct<T> factors(A);
  const double logarithm = factors.summary().log_determinant;
  set_values(A, in_units(diffusion(10)).values);
  for (int repeat = 0; repeat < 2; ++repeat) factors.refresh();
  EXPECT_TRUE(inverts_both_ways(factors, in_units(diffusion(10)), exact<T>));
  EXPECT_NEAR(factors.summary().log_determinant, logarithm + 97 * std::numbers::ln2, 1e-3);
  EXPECT_EQ(factors.summary().sign, Number(-1));
  EXPECT_FALSE(factors.summary().inertia);
}

SCALAR_TEST(Factors, TakeNeitherADriftNorAOneSidedEntryForUnits) {
  Entries drift(38);
  for (std::int64_t i = 0; i < drift.order; ++i) {
    drift.values[{i, i}] = 3;
    if (i > 0) drift.values[{i, i - 1}] = -1;
    if (i > 0) drift.values[{i - 1, i}] = -2;
  }
  expect_method<T>(exec, drift.matrix(), "lu");
  drift.values[{0, 37}] = -0.1;
  expect_method<T>(exec, drift.matrix(), "lu");

  // Once the last two rows are scaled up by 1e8, the 1e-4 is small beside their entries, but not beside its own row's.
  Entries coupled(8);
  for (std::int64_t i = 0; i < coupled.order; ++i) {
    coupled.values[{i, i}] = 4;
    if (i % 6 > 0) coupled.set_hermitian(i, i - 1, -1);
  }
  coupled.values[{5, 6}] = 1;
  coupled.values[{6, 5}] = 1e-8;
  coupled.values[{4, 7}] = 1e-4;
  expect_method<T>(exec, coupled.matrix(), "lu");
}

SCALAR_TEST(Factors, SolveManyColumnsAsEachAlone) {
  constexpr std::int64_t columns = 17;
  for (const Matrix& matrix : {saddle_point(14), convection(14)}) {
    Direct<T> factors(csr<T>(exec, matrix));
    const Numbers x = widen(narrow<T>(small_integers(matrix.cols * columns, 4)));
    const Dense<T> b = dense<T>(exec, reference_product<T>(matrix, x, columns), columns);
    const auto applied = Dense<T>::zeros(exec, matrix.cols, columns);
    factors.apply(b, applied);
    EXPECT_TRUE(holds(applied, x, exact<T>));
    const auto solved = Dense<T>::zeros(exec, matrix.cols, columns);
    EXPECT_TRUE(converged(factors.solve(b, solved)));
    EXPECT_TRUE(holds(solved, x, exact<T>));
  }
}

EXECUTOR_TEST(Factors, GiveTheInertiaAndTheDeterminant) {
  // The eigenvalues of the five-point Laplacian are known.
  constexpr int side = 15;
  constexpr double shift = 2.9;
  Inertia expected;
  double logarithm = 0;
  for (int k = 0; k < side * side; ++k) {
    const auto mode = [](int m) { return 2 - 2 * std::cos((m + 1) * std::numbers::pi / (side + 1)); };
    const double eigenvalue = 1e6 * (mode(k / side) + mode(k % side) - shift);
    ++(eigenvalue > 0 ? expected.positive : expected.negative);
    logarithm += std::log(std::abs(eigenvalue));
  }
  Entries entries(std::int64_t{side} * side);
  for (std::int64_t k = 0; k < entries.order; ++k) {
    entries.set_hermitian(k, k, 1e6 * (4 - shift));
    if (k % side > 0) entries.set_hermitian(k, k - 1, -1e6);
    if (k >= side) entries.set_hermitian(k, k - side, -1e6);
  }
  const FactorSummary summary = Direct<double>(csr<double>(exec, entries.matrix())).summary();
  EXPECT_EQ(summary.inertia, expected);
  EXPECT_NEAR(summary.log_determinant, logarithm, 1e-8);
  EXPECT_EQ(summary.sign, Number(expected.negative % 2 == 0 ? 1 : -1));
  EXPECT_EQ(Direct<std::complex<double>>(csr<std::complex<double>>(exec, saddle_point(10))).summary().inertia,
            (Inertia{100, 50, 0}));
}

EXECUTOR_TEST(Factors, GiveTheDeterminantThroughExchanges) {
  using Z = std::complex<double>;
  const auto determinant = [&](const std::vector<Numbers>& rows) {
    const FactorSummary summary = Direct<Z>(csr<Z>(exec, from_rows(rows))).summary();
    return Numbers{summary.sign * std::exp(summary.log_determinant)};
  };
  EXPECT_TRUE(match(determinant({{0, 2}, {3, 0}}), {-6}, 1e-14));
  EXPECT_TRUE(match(determinant({{0, 2, 0}, {0, 0, Z(0, 3)}, {5, 0, 0}}), {Z(0, 30)}, 1e-14));
  EXPECT_TRUE(match(determinant({{0, 0, 2}, {1, 3, 0}, {5, 0, 0}}), {-30}, 1e-14));
  EXPECT_TRUE(match(determinant({{0, Z(1, 1)}, {Z(1, -1), 0}}), {-2}, 1e-14));
  EXPECT_TRUE(match(determinant({{0, Z(1, 1)}, {Z(1, 1), 0}}), {Z(0, -2)}, 1e-14));
  EXPECT_FALSE(Direct<double>(csr<double>(exec, small_nonsymmetric())).summary().inertia);
}

SCALAR_TEST(Factors, FollowNewValuesOfAnotherSymmetry) {
  const Csr<T> A = csr<T>(exec, diffusion(10));
  Direct<T> factors(A);
  for (const auto& [matrix, method] : {std::pair(shifted_by(diffusion(10), 1, 3), "cholesky"),
                                       std::pair(convection(10), "lu"), std::pair(diffusion(10), "cholesky")}) {
    set_values(A, matrix.values);
    factors.refresh();
    EXPECT_EQ(factors.summary().method, method);
    EXPECT_TRUE(inverts_both_ways(factors, matrix, exact<T>)) << method;
  }
}

EXECUTOR_TEST(Factors, AreMadeAnewAfterAFailedRefresh) {
  const Csr<double> A = csr<double>(exec, diagonal({1, 2}));
  Direct<double> factors(A);
  set_values(A, {1, not_a_number});
  EXPECT_ERROR(factors.refresh(), InvalidArgument, "row 1");
  EXPECT_ERROR(factors.summary(), InvalidArgument, "no factors");
  set_values(A, {4, 8});
  EXPECT_TRUE(inverts_both_ways(factors, diagonal({4, 8}), 0));
}

Numbers solution_on(const Executor& exec, const Matrix& matrix) {
  const auto x = Dense<double>::zeros(exec, matrix.cols);
  Direct<double>(csr<double>(exec, matrix), {.factor = {.ordering = Ordering::nested_dissection}})
      .apply(dense<double>(exec, fractions(matrix.cols, 1)), x);
  return numbers_in(x);
}

EXECUTOR_TEST(Factors, RepeatToTheBit) {
  if (exec == Executor::reference()) GTEST_SKIP() << "it has one thread";
  for (const Matrix& matrix : {from_gallery("diffusion7", 21), from_gallery("convection7", 17)}) {
    const Numbers first = solution_on(exec.is_gpu() ? exec : Executor::cpu(1), matrix);
    for (const int threads : {2, 5})
      EXPECT_TRUE(same_bits(solution_on(exec.is_gpu() ? exec : Executor::cpu(threads), matrix), first));
  }
}

}  // namespace
}  // namespace krylith::test

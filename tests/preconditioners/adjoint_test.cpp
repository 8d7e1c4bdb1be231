// Every preconditioner's transposed products.

#include <functional>

#include "preconditioners/checks.hpp"
#include "support/grids.hpp"
#include "support/layouts.hpp"

namespace krylith::test {
namespace {

/// Each entry times a complex factor of its own, so that neither the values nor the best scalings are symmetric.
Matrix perturbed(Matrix matrix, unsigned seed) {
  const Numbers factors = fractions(std::ssize(matrix.values), seed);
  for (std::size_t k = 0; k < factors.size(); ++k) matrix.values[k] *= 1. + 0.2 * factors[k];
  return matrix;
}

/// That <M u, v> = <u, M^H v>, that M^T is the conjugate of M^H, and that alpha, beta and strides apply to M^H.
template <class T>
void expect_adjoint(const Operator<T>& M, double tolerance) {
  const auto conjugated = [](Numbers x) {
    for (Number& entry : x) entry = std::conj(entry);
    return x;
  };
  const Numbers u = widen(narrow<T>(fractions(M.rows(), 1)));
  const Numbers Mu = applied(M, u);
  const Numbers v = widen(narrow<T>(fractions(M.rows(), 2)));
  const Numbers adjoint_v = applied(M, v, Op::conjugate_transpose);
  const double scale = std::sqrt(std::abs(inner_product(Mu, Mu) * inner_product(v, v)) / static_cast<double>(M.rows()));
  ASSERT_GT(scale, 0);
  EXPECT_LE(std::abs(inner_product(Mu, v) - inner_product(u, adjoint_v)), tolerance * scale);
  EXPECT_TRUE(match(applied(M, conjugated(v), Op::transpose), conjugated(adjoint_v), tolerance));
  EXPECT_TRUE(same_bits(applied(M, u), Mu));

  Embedded<T> x(M.executor(), v, 1, {2, 2 * M.rows()});
  Embedded<T> y(M.executor(), adjoint_v, 1, {3, 3 * M.rows()});
  M.apply(narrow<T>(Number(2, 1)), x.view(), T{-4}, y.view(), Op::conjugate_transpose);
  EXPECT_TRUE(holds(y.view(), scaled(Number(narrow<T>(Number(-2, 1))), adjoint_v), tolerance));
}

/// On a nonsymmetric matrix, and again after a refresh with other values.
template <class T>
void check_adjoint(const Executor& exec, const std::function<Operator<T>(const Operator<T>&)>& make,
                   const Matrix& matrix = convection(9), double tolerance = 100 * epsilon<T>) {
  const auto A = csr<T>(exec, perturbed(matrix, 1));
  Operator<T> M = make(A);
  SCOPED_TRACE(M.name());
  expect_adjoint(M, tolerance);
  set_values(A, scaled(3, perturbed(matrix, 2).values));
  M.refresh();
  expect_adjoint(M, tolerance);
}

SCALAR_TEST(Adjoint, OfTheSimplePreconditioners) {
  check_adjoint<T>(exec, [](const auto& A) { return identity(A); });
  check_adjoint<T>(exec, [](const auto& A) { return jacobi(A); });
  check_adjoint<T>(exec, [](const auto& A) { return block_jacobi(A, {.block_size = 4}); });
  check_adjoint<T>(exec, [](const auto& A) { return chebyshev(A); });
  check_adjoint<T>(exec, [](const auto& A) { return fsai(A); });
}

SCALAR_TEST(Adjoint, OfIncompleteFactors) {
  // With its columns rotated, the matching has work to do, and without that the pivoting.
  Matrix rotated = convection(9);
  for (std::int64_t& j : rotated.columns) j = (j + 5) % rotated.cols;
  const FactorOptions exchanging{.matching = false, .drop_tolerance = 0, .fill_limit = infinity, .pivot_threshold = 1};
  check_adjoint<T>(exec, [](const auto& A) { return ic0(A, {.ordering = Ordering::rcm}); });
  check_adjoint<T>(exec, [](const auto& A) { return ilu0(A); });
  check_adjoint<T>(exec, [](const auto& A) { return ilu0(A, {.ordering = Ordering::amd}); }, rotated);
  check_adjoint<T>(exec, [](const auto& A) { return ilut(A, {.drop_tolerance = 0.01}); }, rotated);
  check_adjoint<T>(exec, [&](const auto& A) { return ilut(A, exchanging); }, rotated);
}

SCALAR_TEST(Adjoint, OfCompleteFactorsSolvesWithTheAdjoint) {
  const Matrix matrix = perturbed(convection(20), 1);
  const System<T> adjoint(exec, transposed(matrix, /*conjugate=*/true));
  const auto M = ilut(csr<T>(exec, matrix), {.drop_tolerance = 0, .fill_limit = infinity});
  EXPECT_TRUE(match(applied(M, numbers_in(adjoint.b), Op::conjugate_transpose), adjoint.answer, 200 * epsilon<T>));
}

SCALAR_TEST(Adjoint, OfAmg) {
  const Matrix matrix = from_gallery("convection7", 7);
  for (const AmgCoarsening coarsening : {AmgCoarsening::classical, AmgCoarsening::aggregation}) {
    AmgOptions options{.coarsening = coarsening, .smoothing_steps = 2, .coarsest_rows = 20};
    const auto make = [&](const Operator<T>& A) {
      Amg<T> M = amg(A, options);
      EXPECT_GE(M.summary().levels.size(), 2);
      return M;
    };
    options.precision = AmgPrecision::in_float;
    check_adjoint<T>(exec, make, matrix, 100 * epsilon<float>);
    options.precision = AmgPrecision::in_double;
    check_adjoint<T>(exec, make, matrix);
    options.coarsest_solver = [](const Csr<double>& last) { return ilu0(last); };
    check_adjoint<T>(exec, make, matrix);
  }
}

EXECUTOR_TEST(Adjoint, OfAmgThatOnlySmoothsOrPacksItsMatrix) {
  Matrix positive = convection(20);
  for (Number& value : positive.values) value = std::abs(value);
  check_adjoint<double>(exec, [](const auto& A) { return amg(A); }, positive);
  check_adjoint<float>(exec, [](const auto& A) { return amg(A); }, convection(150));
}

}  // namespace
}  // namespace krylith::test

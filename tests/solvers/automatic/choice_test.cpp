// What kl::solve picks when it is told nothing.

#include <cstdint>
#include <string>

#include "krylith/krylith.hpp"
#include "support/solver_test.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

/// What kl::solve chooses for A, which it must justify.
template <class T>
std::string choice(const Operator<T>& A, SolveOptions options = {}) {
  options.max_iterations = 0;
  const auto b = Dense<T>::filled(A.executor(), A.rows(), T(1));
  const Result result = kl::solve(A, b, Dense<T>::zeros(A.executor(), A.cols()), options);
  EXPECT_NE(result.reason(), "");
  return result.solver() + " " + result.preconditioner();
}

SCALAR_TEST(Automatic, ChoosesCgForAHermitianMatrixWithAPositiveDiagonal) {
  EXPECT_EQ(choice(csr<T>(exec, diffusion(9))), "cg jacobi");
  EXPECT_EQ(choice(csr<T, std::int64_t>(exec, scrambled(diffusion(9)))), "cg jacobi");
  EXPECT_EQ(choice(csr<T>(exec, diffusion(9)), {.preconditioner = "none"}), "cg none");
  const auto zero_on_one_side = Csr<T>::from_triplets(exec, 2, 2, {{0, 0, 1}, {0, 1, 0}, {1, 1, 2}});
  EXPECT_EQ(choice(zero_on_one_side), "cg jacobi");
}

SCALAR_TEST(Automatic, ChoosesByWhatElseAIs) {
  Matrix one_entry_off = diffusion(40);
  one_entry_off.values.end()[-2] += 0.125;
  for (const Matrix& matrix : {convection(9), one_entry_off, from_rows({{2, 1}, {0, 2}}), from_rows({{2, 1}, {-1, 2}}),
                               from_rows({{2, 1, 0}, {0, 2, 1}, {1, 0, 2}})}) {
    EXPECT_EQ(choice(csr<T>(exec, matrix)), "bicgstab jacobi") << "order " << matrix.cols;
  }
  EXPECT_EQ(choice(csr<T>(exec, from_rows({{2, 1}, {1, -2}}))), "minres jacobi");
  EXPECT_EQ(choice(csr<T>(exec, from_rows({{2, 1}, {1, 0}}))), "minres jacobi");
  EXPECT_EQ(choice(csr<T>(exec, from_rows({{-2, 1}, {1, -2}}))), "cg jacobi");
  EXPECT_EQ(choice(csr<T>(exec, from_rows({{2, 1}}))), "lsmr none");
  EXPECT_EQ(choice(as_callable<T>(csr<T>(exec, diffusion(3)))), "gmres none");
}

SCALAR_TEST(Automatic, SeesTheSameInEveryFormat) {
  for (const auto& [matrix, expected] : {std::pair{diffusion(9), "cg jacobi"}, {convection(9), "bicgstab jacobi"}}) {
    for (const auto& variant : every_format<T>(exec, matrix))
      EXPECT_EQ(choice(variant.matrix), expected) << variant.name;
  }
}

SCALAR_TEST(Automatic, IsNotMisledByScale) {
  const double huge = is_single<T> ? 0x1p100 : 0x1p900;
  for (const double factor : {huge, 1 / huge}) {
    for (Matrix matrix : {diffusion(3), convection(3)}) {
      const std::string unscaled = choice(csr<T>(exec, matrix));
      matrix.values = scaled(factor, matrix.values);
      EXPECT_EQ(choice(csr<T>(exec, matrix)), unscaled);
    }
  }
  // Finite-element codes fix a boundary value with such a diagonal entry.
  EXPECT_EQ(choice(csr<T>(exec, from_rows({{1e30, 1, 0}, {1, 3, 1}, {0, 2, 3}}))), "bicgstab jacobi");
}

EXECUTOR_TEST(Automatic, DoesNotTrustAnUnknownPreconditionerWithCg) {
  const System<double> system(exec, diffusion(3));
  const auto method_with = [&](const Operator<double>& M) {
    return Solver<double>(system.A, M).solve(system.b, system.zeros()).solver();
  };
  EXPECT_EQ(method_with(jacobi(system.A)), "cg");
  EXPECT_EQ(method_with(csr<double>(exec, convection(3))), "gmres");
}

EXECUTOR_TEST(Automatic, TellsHermitianFromComplexSymmetric) {
  const Number i(0, 1);
  EXPECT_EQ(choice(csr<Number>(exec, from_rows({{2, i}, {-i, 2}}))), "cg jacobi");
  EXPECT_EQ(choice(csr<Number>(exec, from_rows({{2, i}, {i, 2}}))), "bicgstab jacobi");
  EXPECT_EQ(choice(csr<Number>(exec, diagonal({2. + i, 2}))), "bicgstab jacobi");
}

}  // namespace
}  // namespace krylith::test

#pragma once

// The gallery's application systems as other codes would have numbered or scaled them.

#include <algorithm>
#include <functional>
#include <numeric>

#include "preconditioners/checks.hpp"
#include "support/errors.hpp"
#include "support/grids.hpp"

/// An EXECUTOR_TEST of loops that the reference executor shares with the CPU.
#define DEVICE_TEST(suite, name)                                                        \
  static void suite##name##body(const kl::Executor&);                                   \
  EXECUTOR_TEST(suite, name) {                                                          \
    if (exec == kl::Executor::reference()) GTEST_SKIP() << "it shares the CPU's loops"; \
    suite##name##body(exec);                                                            \
  }                                                                                     \
  static void suite##name##body(const kl::Executor& exec)

namespace krylith::test {

/// Entry (i, j) becomes change(i, j, value).
inline Matrix changed(Matrix matrix, const std::function<Number(std::int64_t, std::int64_t, Number)>& change) {
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k)
      matrix.values[k] = change(i, matrix.columns[k], matrix.values[k]);
  }
  return matrix;
}

inline Matrix in_units(const Matrix& matrix, const std::vector<double>& units) {
  return changed(matrix, [&](auto i, auto, Number a) { return units[i % units.size()] * a; });
}

/// With the identity's row in the place of every `period`-th.
inline Matrix with_identity_rows(const Matrix& matrix, int period) {
  return changed(matrix, [&](auto i, auto j, Number a) { return i % period != 0 ? a : Number(i == j ? 1 : 0); });
}

/// With interleaved unknowns numbered kind by kind.
inline Matrix stacked(const Matrix& matrix, int kinds) {
  std::vector<std::int32_t> order;
  for (int kind = 0; kind < kinds; ++kind) {
    for (int i = kind; i < matrix.rows(); i += kinds) order.push_back(i);
  }
  const Executor exec = Executor::cpu();
  return arrays_of(permuted(csr<double>(exec, matrix), Array<std::int32_t>::from_vector(exec, order)));
}

/// Solves to the default residual, which is checked apart from the library.
template <class T = double>
Result solved(const Executor& exec, const Matrix& matrix, SolveOptions options) {
  const System<T> system(exec, matrix);
  const auto x = system.zeros();
  options.rtol = default_rtol<T>;
  options.max_iterations = 400;
  const Result result = solve(system.A, system.b, x, options);
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(honest(result, system.A, system.b, x, default_rtol<T>));
  return result;
}

/// That <M u, v> = <u, M^H v>.
template <class T>
void expect_consistent_adjoint(const Operator<T>& M, double tolerance) {
  const Numbers u = widen(narrow<T>(fractions(M.rows(), 1)));
  const Numbers v = widen(narrow<T>(fractions(M.rows(), 2)));
  const Numbers Mu = applied(M, u);
  const double scale = std::sqrt(std::abs(inner_product(Mu, Mu) * inner_product(v, v)) / static_cast<double>(M.rows()));
  ASSERT_GT(scale, 0);
  EXPECT_LE(std::abs(inner_product(Mu, v) - inner_product(u, applied(M, v, Op::conjugate_transpose))),
            tolerance * scale);
}

}  // namespace krylith::test

// Each of three methods with Jacobi on 55 systems from the SuiteSparse collection and the Matrix Market.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "krylith/krylith.hpp"
#include "solvers/real_matrices.hpp"

namespace krylith::test {
namespace {

using Vector = std::vector<double>;

constexpr double tolerance = 1e-8;
constexpr std::int64_t iteration_limit = 10'000;

Vector times(const Csr<double>& A, const Vector& x) {
  const int* row_offsets = A.row_offsets().data();
  const int* columns = A.columns().data();
  const double* values = A.values().data();
  Vector y(A.rows());
  for (std::size_t i = 0; i < y.size(); ++i) {
    for (int k = row_offsets[i]; k < row_offsets[i + 1]; ++k) y[i] += values[k] * x[columns[k]];
  }
  return y;
}

/// Algorithm 9.1 of Saad's "Iterative Methods for Sparse Linear Systems", from x = 0. The count needs only r.
/// Inner products begin at row `first` and wrap around.
std::int64_t textbook_cg_iterations(const Csr<double>& A, Vector r, std::int64_t first) {
  const auto inner = [first](const Vector& x, const Vector& y) {
    const double tail = std::inner_product(x.begin() + first, x.end(), y.begin() + first, 0.);
    return std::inner_product(x.begin(), x.begin() + first, y.begin(), tail);
  };
  const std::size_t n = r.size();
  Vector d(n);
  for (std::size_t i = 0; i < n; ++i) {
    for (int k = A.row_offsets().data()[i]; k < A.row_offsets().data()[i + 1]; ++k) {
      if (A.columns().data()[k] == static_cast<int>(i)) d[i] += A.values().data()[k];
    }
  }
  const double target = tolerance * std::sqrt(inner(r, r));
  Vector z(n);
  Vector p(n);
  double rho = 1;
  std::int64_t iterations = 0;
  for (; iterations < iteration_limit && std::sqrt(inner(r, r)) > target; ++iterations) {
    for (std::size_t i = 0; i < n; ++i) z[i] = r[i] / d[i];
    const double old_rho = std::exchange(rho, inner(r, z));
    for (std::size_t i = 0; i < n; ++i) p[i] = z[i] + rho / old_rho * p[i];
    const Vector q = times(A, p);
    const double alpha = rho / inner(p, q);
    for (std::size_t i = 0; i < n; ++i) r[i] -= alpha * q[i];
  }
  return iterations;
}

/// The median over five orders of summation, since rounding alone moves fidap033's count between 526 and 788.
std::int64_t typical_cg_iterations(const Csr<double>& A, const Vector& b) {
  std::array<std::int64_t, 5> counts{};
  for (int k = 0; k < 5; ++k) counts[k] = textbook_cg_iterations(A, b, A.rows() * k / 5);
  std::ranges::sort(counts);
  return counts[2];
}

Vector right_hand_side(const Csr<double>& A) {
  Vector answer(A.cols());
  for (std::size_t i = 0; i < answer.size(); ++i) answer[i] = 1 + std::sin(static_cast<double>(i + 1)) / 2;
  return times(A, answer);
}

/// Solves one system and prints its line of the table. Returns whether it converged.
bool solves(const Executor& exec, const std::string& method, const std::string& name) {
  SCOPED_TRACE(name);
  const auto A = real_matrix<double>(name);
  const auto b = Dense<double>::from_vector(exec, right_hand_side(A));
  const auto x = Dense<double>::zeros(exec, A.cols());
  // By the plain residual alone, as in the textbook and in SciPy.
  const Result result = kl::solve(
      A.to(exec), b, x, {.solver = method, .preconditioner = "jacobi", .rtol = 0, .atol = tolerance * kl::norm(b)});

  const double residual = true_residual(A, b, x);
  EXPECT_EQ(result.converged(), residual <= tolerance) << result;
  EXPECT_NEAR(result.relative_residual(), residual, 1e-3 * residual + epsilon<double>);
  std::printf("%-16s %-16s %10ld %10.2e", name.c_str(), std::string(to_string(result.status())).c_str(),
              result.iterations(), residual);
  if (method == "cg") {
    const std::int64_t textbook = typical_cg_iterations(A, b.to_vector());
    EXPECT_LE(100 * result.iterations(), 115 * textbook);
    std::printf(" %10ld", textbook);
  }
  std::printf("\n");
  return result.converged();
}

void expect_solved(const Executor& exec, const std::string& method, int at_least, int out_of) {
  SKIP_WITHOUT_TEST_DATA("matrices");
  const auto names = method == "cg" ? matrices_of_kind({"spd"}) : real_square_matrices();
  ASSERT_EQ(std::ssize(names), out_of);
  std::printf("%-16s %-16s %10s %10s%s\n", "matrix", "status", "iterations", "residual",
              method == "cg" ? "   textbook" : "");
  int solved = 0;
  for (const std::string& name : names) solved += solves(exec, method, name);
  std::printf("%s with Jacobi on %s solved %d of %d\n", method.c_str(), exec.name().c_str(), solved, out_of);
  EXPECT_GE(solved, at_least);
}

// SciPy 1.18 solves 19, 34 and 26. Rounding decides a system or two for the last two methods.
TEST_P(RealMatrices, Cg) { expect_solved(exec, "cg", 19, 20); }
TEST_P(RealMatrices, Bicgstab) { expect_solved(exec, "bicgstab", 32, 55); }
TEST_P(RealMatrices, Gmres) { expect_solved(exec, "gmres", 24, 55); }

INSTANTIATE_TEST_SUITE_P(, RealMatrices, testing::Values("cpu", "cuda"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace krylith::test

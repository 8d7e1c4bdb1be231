// Solves -u'' + c(t) u = f on (0, 1), with u = 0 at both ends, without storing a matrix.
// The operator and the preconditioner are plain functions. On a GPU they would launch kernels on exec.stream().

#include <algorithm>
#include <cmath>
#include <iostream>
#include <krylith/krylith.hpp>

namespace kl = krylith;
using Vector = kl::Dense<double>;

constexpr int n = 1000;
constexpr double h = 1.0 / (n + 1);

double position(int i) { return (i + 1) * h; }
double c(double t) { return 100 * t; }

// y = A x, by central differences.
void multiply(const Vector& x, Vector& y) {
  const double* u = x.data();
  for (int i = 0; i < n; ++i) {
    const double left = i > 0 ? u[i - 1] : 0;
    const double right = i + 1 < n ? u[i + 1] : 0;
    y.data()[i] = (2 * u[i] - left - right) / (h * h) + c(position(i)) * u[i];
  }
}

// z solves -z'' = r, which is A without c. Elimination on tridiag(-1, 2, -1) has the pivots (i + 2) / (i + 1).
void precondition(const Vector& r, Vector& z) {
  double carried = 0;
  for (int i = 0; i < n; ++i) z.data()[i] = carried = (h * h * r.data()[i] + carried) * (i + 1) / (i + 2);
  for (int i = n - 2; i >= 0; --i) z.data()[i] += z.data()[i + 1] * (i + 1) / (i + 2);
}

int main() {
  const auto exec = kl::Executor::cpu();
  const kl::Operator<double> A(exec, n, n, multiply);
  const kl::Operator<double> M(exec, n, n, precondition);

  // With this f the solution is a parabola, for which central differences are exact.
  const auto exact = [](double t) { return t * (1 - t); };
  auto f = Vector::zeros(exec, n);
  for (int i = 0; i < n; ++i) f.data()[i] = 2 + c(position(i)) * exact(position(i));

  auto u = Vector::zeros(exec, n);
  const kl::Result result = kl::Cg<double>(A, M, {.max_iterations = 20}).solve(f, u);

  double error = 0;
  for (int i = 0; i < n; ++i) error = std::max(error, std::abs(u.data()[i] - exact(position(i))));
  std::cout << result << "\nlargest error " << error << '\n';
  return result.converged() && error < 1e-8 ? 0 : 1;
}

#pragma once

#include <string>
#include <vector>

#include "krylith/solver.hpp"
#include "support/matrices.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {

/// The tolerance that tests ask for.
template <class T>
inline constexpr double rtol = is_single<T> ? 1e-5 : 1e-10;

/// The error that `rtol` leaves in x. The test matrices have condition numbers below 20.
template <class T>
inline constexpr double accuracy = 20 * rtol<T>;

/// A x = b, with b made from a known answer.
template <class T>
struct System {
  System(const Executor& exec, const Matrix& matrix, unsigned seed = 1);

  Dense<T> zeros() const { return Dense<T>::zeros(A.executor(), A.cols()); }

  Csr<T> A;
  Numbers answer;
  Dense<T> b;
};

/// A shifted Poisson matrix, just large and hard enough for a solver on `exec` to pack it.
Matrix worth_packing(const Executor& exec);

/// |b - Ax| / |b| for one column, by a plain loop in long double that shares nothing with the library.
template <class T>
double true_residual(const Csr<T>& A, const Dense<T>& b, const Dense<T>& x);

/// |x - expected| / |expected|.
double relative_error(const Numbers& x, const Numbers& expected);

/// What holds after any solve: x is finite, the reported residual is x's own, and "converged" means below `tolerance`.
template <class T>
testing::AssertionResult honest(const Result& result, const Csr<T>& A, const Dense<T>& b, const Dense<T>& x,
                                double tolerance = rtol<T>);

testing::AssertionResult ended(const Result& result, Status status);
testing::AssertionResult converged(const Result& result);

/// Whether two solves went alike, to the bit.
testing::AssertionResult same_course(const Result& actual, const Result& expected);

using SolverBody = void (*)(const Executor&, SolveOptions);

/// Runs `body` for each of `methods`, or else for every iteration on square systems, with no preconditioner. If the
/// method has a one-kernel runner for T, it does so with that allowed, and again without.
template <class T>
void run_methods(const Executor& exec, const std::vector<std::string>& methods, SolverBody body);

}  // namespace krylith::test

/// An EXECUTOR_TEST, in double, for the methods named or else for all. Its body sees `exec` and `options`.
#define SOLVER_TEST(suite, name, ...)                                                                   \
  static void suite##name##body(const kl::Executor&, kl::SolveOptions);                                 \
  EXECUTOR_TEST(suite, name) { kl::test::run_methods<double>(exec, {__VA_ARGS__}, suite##name##body); } \
  static void suite##name##body(const kl::Executor& exec, kl::SolveOptions options)

/// The same for every scalar type. Its body also sees `T`.
#define SCALAR_SOLVER_TEST(suite, name, ...)                                                        \
  template <class T>                                                                                \
  static void suite##name##body(const kl::Executor&, kl::SolveOptions);                             \
  SCALAR_TEST(suite, name) { kl::test::run_methods<T>(exec, {__VA_ARGS__}, suite##name##body<T>); } \
  template <class T>                                                                                \
  static void suite##name##body(const kl::Executor& exec, kl::SolveOptions options)

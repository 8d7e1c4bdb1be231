// What "converged" means, and what holds after every other outcome.

#include <cmath>
#include <limits>
#include <sstream>
#include <string>

#include "krylith/krylith.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

SCALAR_SOLVER_TEST(Tolerance, DefaultSuitsThePrecision) {
  const System<T> system(exec, diffusion(7));
  options.rtol.reset();
  const Result by_default = kl::solve(system.A, system.b, system.zeros(), options);
  options.rtol = is_single<T> ? 1e-5 : 1e-8;
  EXPECT_TRUE(same_course(by_default, kl::solve(system.A, system.b, system.zeros(), options)));
}

SOLVER_TEST(Tolerance, IsTheLargerOfRelativeAndAbsolute) {
  const System<double> system(exec, diffusion(7));
  const auto solve = [&](double relative, double absolute) {
    options.rtol = relative;
    options.atol = absolute * kl::norm(system.b);
    return kl::solve(system.A, system.b, system.zeros(), options);
  };
  const Result loose = solve(1e-3, 0);
  EXPECT_TRUE(converged(loose));
  EXPECT_GT(loose.relative_residual(), 1e-5) << "it should have stopped sooner";
  EXPECT_TRUE(same_course(solve(1e-3, 1e-9), solve(1e-3, 1e-12)));
  EXPECT_LE(solve(1e-3, 1e-9).iterations(), loose.iterations() + 1);

  // It bounds only the plain residual, so it is met no later.
  const Result absolute = solve(0, 1e-3);
  EXPECT_TRUE(converged(absolute));
  EXPECT_LE(absolute.relative_residual(), 1e-3);
  EXPECT_LE(absolute.iterations(), loose.iterations());
  EXPECT_TRUE(same_course(solve(1e-9, 1e-3), absolute));
}

SOLVER_TEST(Tolerance, IsRelativeToBAndNotToTheFirstResidual) {
  // This guess also makes the recurrence pass the tolerance while the true residual is still about 1e-4.
  const System<double> system(exec, diffusion(4));
  const auto x = dense<double>(exec, scaled(1e12, fractions(16, 1)));
  const Result result = kl::solve(system.A, system.b, x, options);
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(honest(result, system.A, system.b, x));
}

SOLVER_TEST(Tolerance, BelowTheRoundingOfTheCheckStagnatesAtAnExactAnswer) {
  const auto A = csr<double>(exec, from_rows({{3, -2}, {-2, 3}}));
  const auto b = Dense<double>::filled(exec, 2, 1 + epsilon<double>);  // A b = b, though 3 b is rounded
  const auto x = b.clone();
  options.rtol = 0;
  const Result result = kl::solve(A, b, x, options);
  EXPECT_EQ(x.to_vector(), b.to_vector());
  EXPECT_TRUE(ended(result, Status::stagnated));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "rounding", result.diagnosis());
}

SOLVER_TEST(Tolerance, IsNotBlamedForAGuessFarAlongANullSpace) {
  const auto A = csr<double>(exec, from_rows({{3, -3}, {-3, 3}}));
  const auto b = dense<double>(exec, {3, -3});
  const auto x = dense<double>(exec, {0x1p53 - 1, 0x1p53 - 2});  // exact, but plain double finds 4, -4
  const Result result = kl::solve(A, b, x, options);
  EXPECT_FALSE(result.converged());
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "rounding", result.diagnosis());
}

SCALAR_SOLVER_TEST(Tolerance, BelowRoundingStagnatesAtTheAttainableResidual) {
  const auto A = csr<T>(exec, diffusion(4));
  const auto b = dense<T>(exec, fractions(16, 1));
  for (const double tolerance : {epsilon<T> / 1000, 0.}) {
    const auto x = Dense<T>::zeros(exec, 16);
    options.rtol = tolerance;
    const Result result = kl::solve(A, b, x, options);
    EXPECT_TRUE(ended(result, Status::stagnated));
    EXPECT_TRUE(honest(result, A, b, x));
    EXPECT_LT(result.relative_residual(), 4 * epsilon<T>);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "rounding", result.diagnosis());
  }
}

SCALAR_SOLVER_TEST(Scaling, OfBTheGuessAndAtolOnlyScalesX) {
  const System<T> system(exec, diffusion(5));
  const Numbers b = numbers_in(system.b);
  const Numbers guess = small_integers(25, 2);
  options.preconditioner = "jacobi";
  options.history = true;
  options.rtol = 0;
  options.atol = 1e-2;
  const auto expected = dense<T>(exec, guess);
  const Result plain = kl::solve(system.A, system.b, expected, options);
  EXPECT_TRUE(converged(plain));

  const double huge = is_single<T> ? 0x1p70 : 0x1p600;
  for (const double factor : {huge, 1 / huge}) {
    options.atol = 1e-2 * factor;
    const auto x = dense<T>(exec, scaled(factor, guess));
    EXPECT_TRUE(same_course(kl::solve(system.A, dense<T>(exec, scaled(factor, b)), x, options), plain));
    EXPECT_TRUE(holds(x, scaled(factor, numbers_in(expected))));
  }
}

SCALAR_SOLVER_TEST(Scaling, ReachesBothEndsOfTheRange) {
  // With the first unit |b| overflows, though its entries don't. With the second they are subnormal.
  using Limits = std::numeric_limits<Real<T>>;
  const auto A = csr<T>(exec, diagonal({2, 3}));
  for (const double unit : {std::ldexp(1, Limits::max_exponent - 3), double{Limits::denorm_min()}}) {
    const auto b = dense<T>(exec, {6 * unit, 6 * unit});
    const auto x = Dense<T>::zeros(exec, 2);
    const Result result = kl::solve(A, b, x, options);
    EXPECT_TRUE(converged(result)) << unit;
    EXPECT_TRUE(honest(result, A, b, x));
    EXPECT_TRUE(holds(x, {3 * unit, 2 * unit}, accuracy<T>));
  }
}

SCALAR_SOLVER_TEST(Scaling, OfTheMatrixChangesNoDecision) {
  const System<T> system(exec, diffusion(4));
  const double large = is_single<T> ? 0x1p30 : 0x1p200;
  for (const char* preconditioner : {"none", "jacobi"}) {
    options.preconditioner = preconditioner;
    const Result plain = kl::solve(system.A, system.b, system.zeros(), options);
    for (const double factor : {large, 1 / large}) {
      Matrix matrix = diffusion(4);
      matrix.values = scaled(factor, matrix.values);
      const auto x = system.zeros();
      EXPECT_EQ(kl::solve(csr<T>(exec, matrix), system.b, x, options).iterations(), plain.iterations());
      EXPECT_TRUE(holds(x, scaled(1 / factor, system.answer), accuracy<T>));
    }
  }
}

SCALAR_SOLVER_TEST(Outcome, IterationLimit) {
  const System<T> system(exec, diffusion(7));
  options.restart = 2;
  for (const int limit : {0, 1, 3}) {
    const auto x = system.zeros();
    options.max_iterations = limit;
    const Result result = kl::solve(system.A, system.b, x, options);
    EXPECT_TRUE(ended(result, Status::iteration_limit));
    EXPECT_TRUE(honest(result, system.A, system.b, x));
    EXPECT_EQ(result.iterations(), limit);
    EXPECT_EQ(result.relative_residual() < 1, limit > 0);
  }
}

SOLVER_TEST(Outcome, ConvergingOnTheLastIterationCounts) {
  const System<double> system(exec, diffusion(5));
  const Result unlimited = kl::solve(system.A, system.b, system.zeros(), options);
  options.max_iterations = unlimited.iterations();
  EXPECT_TRUE(same_course(kl::solve(system.A, system.b, system.zeros(), options), unlimited));
}

SOLVER_TEST(Outcome, TimeLimit) {
  const System<double> system(exec, diffusion(7));
  const auto x = system.zeros();
  options.time_limit = 1e-12;
  options.batch = 2;
  const Result result = kl::solve(system.A, system.b, x, options);
  EXPECT_TRUE(ended(result, Status::time_limit));
  EXPECT_TRUE(honest(result, system.A, system.b, x));
  EXPECT_LE(result.iterations(), 2);
}

SCALAR_SOLVER_TEST(Outcome, ZeroMatrixFailsAtOnce) {
  const auto x = dense<T>(exec, {5, 6});
  const Result result = kl::solve(csr<T>(exec, diagonal({0, 0})), dense<T>(exec, {1, 2}), x, options);
  EXPECT_TRUE(ended(result, Status::stagnated));
  EXPECT_EQ(result.iterations(), 0);
  EXPECT_EQ(result.relative_residual(), 1);
  EXPECT_TRUE(holds(x, {5, 6}));
}

SCALAR_SOLVER_TEST(Outcome, IndefiniteMatrixOrPreconditioner, "cg") {
  const auto definite = csr<T>(exec, diagonal({1, 2, 3, 4}));
  const auto indefinite = csr<T>(exec, diagonal({5, -2, 3, -4}));
  const auto b = dense<T>(exec, {1, 1, 1, 1});
  options.preconditioner = "auto";
  for (const auto& [A, M] : {std::pair{indefinite, identity<T>(definite)}, {definite, indefinite}}) {
    const auto x = Dense<T>::zeros(exec, 4);
    const Result result = Solver<T>(A, M, options).solve(b, x);
    EXPECT_TRUE(ended(result, Status::indefinite));
    EXPECT_TRUE(honest(result, A, b, x));
    EXPECT_LE(result.relative_residual(), 1);
  }
}

SCALAR_SOLVER_TEST(Outcome, NonFiniteMatrix) {
  for (const double entry : {not_a_number, infinity}) {
    const auto x = dense<T>(exec, {5, 6});
    const Result result = kl::solve(csr<T>(exec, from_rows({{2, entry}, {1, 2}})), dense<T>(exec, {1, 2}), x, options);
    EXPECT_TRUE(ended(result, Status::non_finite));
    EXPECT_TRUE(holds(x, {5, 6}));
  }
}

SOLVER_TEST(Outcome, NonFiniteFromACallable) {
  const System<double> system(exec, diffusion(7));
  options.preconditioner = "auto";
  for (const int good_calls : {0, 1, 2, 3}) {
    SCOPED_TRACE(good_calls);
    int calls = 0;
    const Operator<double> failing(exec, 49, 49, [&](const Dense<double>& r, Dense<double>& z) {
      kl::copy(r, z);
      if (++calls > good_calls) kl::fill(z, not_a_number);
    });
    const auto x = system.zeros();
    const Result result = Solver<double>(system.A, failing, options).solve(system.b, x);
    EXPECT_TRUE(ended(result, Status::non_finite));
    EXPECT_TRUE(honest(result, system.A, system.b, x));
  }
}

SCALAR_SOLVER_TEST(Outcome, AnswerOutOfRange) {
  const double huge = is_single<T> ? 0x1p120 : 0x1p1020;
  const auto A = csr<T>(exec, diagonal({0x1p-20, 0x1p-19}));
  const auto b = dense<T>(exec, {huge, huge});
  const auto x = Dense<T>::zeros(exec, 2);
  const Result result = kl::solve(A, b, x, options);
  EXPECT_TRUE(ended(result, Status::non_finite));
  EXPECT_TRUE(honest(result, A, b, x));
}

SCALAR_SOLVER_TEST(WorseAttempt, LeavesTheGuess, "bicgstab") {
  // Nearly a rotation: the first step is a thousand times too long.
  const auto A = csr<T>(exec, from_rows({{0x1p-10, 1}, {-1, 0x1p-10}}));
  const auto b = dense<T>(exec, {3, 0x1p-9});
  const auto x = dense<T>(exec, {0, 2});
  options.max_iterations = 1;
  const Result result = kl::solve(A, b, x, options);
  EXPECT_TRUE(ended(result, Status::iteration_limit));
  EXPECT_TRUE(honest(result, A, b, x));
  EXPECT_TRUE(holds(x, {0, 2}));
}

SCALAR_SOLVER_TEST(WorseAttempt, IsKeptWhenCgIsCutShort, "cg") {
  // The first step lowers the error in A's norm, and raises the residual fivefold.
  const auto A = csr<T>(exec, diagonal({1, 100}));
  const auto b = dense<T>(exec, {10, 1});
  SolveOptions cancelling = options;
  cancelling.batch = 1;
  cancelling.progress = [](const Progress& progress) { return progress.iterations < 1; };
  options.max_iterations = 1;
  for (const SolveOptions& stop : {options, cancelling}) {
    const auto x = Dense<T>::zeros(exec, 2);
    EXPECT_TRUE(honest(kl::solve(A, b, x, stop), A, b, x));
    EXPECT_TRUE(holds(x, {5.05, 0.505}, 8 * epsilon<T>));
  }
}

TEST(Status, IsSpeltAsInTheCode) {
  std::ostringstream text;
  for (const Status status : {Status::converged, Status::iteration_limit, Status::time_limit, Status::stagnated,
                              Status::breakdown, Status::indefinite, Status::non_finite, Status::cancelled}) {
    text << status << ' ';
  }
  EXPECT_EQ(text.str(), "converged iteration_limit time_limit stagnated breakdown indefinite non_finite cancelled ");
}

EXECUTOR_TEST(Result, PrintsItsReasonDiagnosisAndWarnings) {
  const auto A = csr<double>(exec, from_rows({{2, 1, 0}, {1, 0, 1}, {1, 1, 0}}));
  const Result result = kl::solve(A, dense<double>(exec, {1, 2, 3}), Dense<double>::zeros(exec, 3),
                                  {.preconditioner = "jacobi", .max_iterations = 1});
  ASSERT_EQ(result.warnings().size(), 1U);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "row 1", result.warnings().front());
  std::ostringstream text;
  text << result;
  for (const std::string& part : {result.solver(), result.reason(), result.diagnosis(), result.warnings().front()}) {
    EXPECT_NE(part, "");
    EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text.str());
  }
}

}  // namespace
}  // namespace krylith::test

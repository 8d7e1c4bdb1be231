// With no tolerance named, the solver answers for the error of x.

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <functional>
#include <numbers>

#include "krylith/krylith.hpp"
#include "preconditioners/checks.hpp"
#include "support/grids.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

using testing::HasSubstr;

/// Its far half hangs on one weak tie, so that shifting it as a whole hardly shows in the residual.
struct LooseHalf {
  explicit LooseHalf(const Executor& exec) : A(csr<double>(exec, matrix())), b(dense<double>(exec, product())) {}

  static Matrix matrix() {
    std::vector<double> ties(41, 1);
    ties[20] = 0x1p-36;
    ties[40] = 0;
    return chain(ties);
  }
  static Numbers answer() {
    Numbers x = small_integers(40, 3);
    for (int i = 0; i < 40; ++i) x[i] = x[i].real() + (i < 20 ? 0 : 5);
    return x;
  }
  static Numbers product() { return reference_product<double>(matrix(), answer()); }

  Csr<double> A;
  Dense<double> b;
};

/// Whether `solve(b, x)` finds an x* that is rough, and has a constant part.
testing::AssertionResult recovers(const Executor& exec, const Matrix& matrix,
                                  const std::function<Result(const Dense<double>&, Dense<double>&)>& solve) {
  const Numbers answer = widen(narrow<double>(combine(1, fractions(matrix.cols, 5), 1, Numbers(matrix.cols, 1))));
  auto x = Dense<double>::zeros(exec, matrix.cols);
  const Result result = solve(dense<double>(exec, reference_product<double>(matrix, answer)), x);
  const double error = relative_error(numbers_in(x), answer);
  if (result.converged() && error <= 1e-4) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the error is " << error << " after " << result;
}

testing::AssertionResult recovers(const Executor& exec, const Matrix& matrix, const SolveOptions& options = {}) {
  return recovers(exec, matrix, [&](const Dense<double>& b, Dense<double>& x) {
    return kl::solve(csr<double>(exec, matrix), b, x, options);
  });
}

EXECUTOR_TEST(LoneEigenvalue, OfDriftTowardsTheMiddle) {
  constexpr int n = 200;
  Matrix matrix = chain(std::vector<double>(n + 1, 1));
  for (std::int64_t i = 0; i < n; ++i) {
    for (auto k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k)
      matrix.values[k] += 0.35 * (static_cast<double>(i) / n - 0.5) * static_cast<double>(matrix.columns[k] - i);
  }
  EXPECT_TRUE(recovers(exec, matrix));
  EXPECT_TRUE(recovers(exec, matrix, {.preconditioner = "amg"}));
}

EXECUTOR_TEST(LoneEigenvalue, OfAShiftNearResonance) {
  const double lowest = 4 * (1 - std::cos(std::numbers::pi / 31));
  const Matrix matrix = shifted_by(matrix_of({.side = 30}), -(1 - 1e-8) * lowest);
  EXPECT_TRUE(recovers(exec, matrix));
  EXPECT_TRUE(recovers(exec, matrix, {.preconditioner = "amg"}));
}

EXECUTOR_TEST(LoneEigenvalue, OfABeamInBending) {
  constexpr int n = 300;
  Matrix matrix{.cols = n};
  for (int i = 0; i < n; ++i) {
    for (int j = std::max(i - 2, 0); j <= std::min(i + 2, n - 1); ++j)
      matrix.add(j, std::array{6, -4, 1}.at(std::abs(i - j)));
    matrix.end_row();
  }
  EXPECT_TRUE(recovers(exec, matrix));
  EXPECT_TRUE(recovers(exec, matrix, {.preconditioner = "amg"}));
}

EXECUTOR_TEST(LoneEigenvalue, OfARegionInsideABarrier) {
  const auto coefficient = [](int x, int y, int /*z*/) {
    return std::max(std::abs(x - 40), std::abs(y - 40)) / 3 == 9 ? 1e-11 : 1;
  };
  EXPECT_TRUE(recovers(exec, matrix_of({.side = 80, .coefficient = coefficient}), {.preconditioner = "amg"}));
}

EXECUTOR_TEST(LoneEigenvalue, ThatThePreconditionerWasNotMadeFor) {
  const Matrix insulated = matrix_of({.side = 40, .insulated = true});
  const Matrix later = shifted_by(insulated, 1e-9);
  for (const SolveOptions& options : {SolveOptions{.preconditioner = "amg"}, {.solver = "direct"}}) {
    for (const bool refreshes : {false, true}) {
      const auto A = csr<double>(exec, shifted_by(insulated, 1e-3));
      Solver<double> solver(A, options);
      set_values(A, later.values);
      if (refreshes) solver.refresh();
      EXPECT_TRUE(recovers(exec, later, [&](const Dense<double>& b, Dense<double>& x) { return solver.solve(b, x); }));
    }
  }
  Solver<double> borrowing(csr<double>(exec, later), amg(csr<double>(exec, shifted_by(insulated, 1e-3))));
  EXPECT_TRUE(recovers(exec, later, [&](const Dense<double>& b, Dense<double>& x) { return borrowing.solve(b, x); }));
}

SOLVER_TEST(ErrorControl, FindsWhatTheResidualHides) {
  const LooseHalf system(exec);
  options.restart = 40;
  options.rtol = 1e-8;
  const auto x = Dense<double>::zeros(exec, 40);
  EXPECT_TRUE(converged(kl::solve(system.A, system.b, x, options)));
  ASSERT_GT(relative_error(numbers_in(x), LooseHalf::answer()), 0.1) << "a named tolerance bounds only the residual";

  // From that guess too, which passes the test on the residual.
  options.rtol.reset();
  for (const Dense<double>& guess : {Dense<double>::zeros(exec, 40), x}) {
    const Result result = kl::solve(system.A, system.b, guess, options);
    // BiCGSTAB may get nowhere with so small an eigenvalue, but must then say so.
    if (options.solver == "bicgstab" && !result.converged()) {
      EXPECT_THAT(result.diagnosis(), HasSubstr("the residual is small, but"));
      continue;
    }
    EXPECT_TRUE(converged(result));
    EXPECT_LE(relative_error(numbers_in(guess), LooseHalf::answer()), 1e-4) << result;
    EXPECT_LE(result.error_estimate(), 1e-4);
    EXPECT_EQ(result.accuracy_warning(), "");
  }
}

EXECUTOR_TEST(ErrorControl, ClimbsIfTheMethodCannotLowerTheError) {
  const LooseHalf system(exec);
  const auto x = Dense<double>::zeros(exec, 40);
  const Result result = kl::solve(system.A, system.b, x, {.solver = "gmres", .restart = 10});
  EXPECT_TRUE(converged(result));
  EXPECT_LE(relative_error(numbers_in(x), LooseHalf::answer()), 1e-4) << result;
}

EXECUTOR_TEST(ErrorControl, TreatsEachColumnByItself) {
  const LooseHalf system(exec);
  Numbers both = LooseHalf::product();
  both.resize(80);
  const auto x = Dense<double>::zeros(exec, 40, 2);
  const Result result = kl::solve(system.A, dense<double>(exec, both, 2), x);
  EXPECT_TRUE(converged(result));
  EXPECT_LE(relative_error(numbers_in(x.column(0)), LooseHalf::answer()), 1e-4);
  EXPECT_EQ(result.column(1).iterations(), 0);
  EXPECT_EQ(result.column(1).error_estimate(), 0);
}

EXECUTOR_TEST(ErrorControl, CostsNoIterationsOnTheGallery) {
  for (const std::string name : {"diffusion7", "convection7", "block3", "elasticity"}) {
    for (const std::string preconditioner : {"jacobi", "amg"}) {
      SCOPED_TRACE(testing::Message() << name << " " << preconditioner);
      const System<double> system(exec, from_gallery(name, 9));
      const auto x = system.zeros();
      const Result result = kl::solve(system.A, system.b, x, {.preconditioner = preconditioner});
      EXPECT_TRUE(same_course(
          result, kl::solve(system.A, system.b, system.zeros(), {.preconditioner = preconditioner, .rtol = 1e-8})));
      const double error = relative_error(numbers_in(x), widen(narrow<double>(system.answer)));
      EXPECT_NEAR(std::log10(result.error_estimate()), std::log10(error) + 0.5, 1.5);
      EXPECT_THAT(result.warnings(), testing::IsEmpty());
    }
  }
}

EXECUTOR_TEST(ErrorControl, KeepsTheToleranceUnnamedInTheResult) {
  const LooseHalf system(exec);
  const Result first = kl::solve(system.A, system.b, Dense<double>::zeros(exec, 40));
  EXPECT_TRUE(same_course(kl::solve(system.A, system.b, Dense<double>::zeros(exec, 40), first.options()), first));
}

EXECUTOR_TEST(ErrorControl, WarnsOfASystemThatIsSingularToWorkingPrecision) {
  std::vector<Numbers> hilbert(14, Numbers(14));
  for (int i = 0; i < 14; ++i) {
    for (int j = 0; j < 14; ++j) hilbert[i][j] = 1.0 / (i + j + 1);
  }
  const System<double> system(exec, from_rows(hilbert));
  const Result result = kl::solve(system.A, system.b, system.zeros(), {.solver = "gmres", .preconditioner = "jacobi"});
  EXPECT_TRUE(converged(result));
  EXPECT_GT(result.error_estimate(), 1e-2);
  EXPECT_THAT(result.accuracy_warning(), HasSubstr("relative error may be"));
  EXPECT_THAT(result.warnings(), testing::Contains(result.accuracy_warning()));
}

EXECUTOR_TEST(ErrorControl, MeasuresASingularSystemByItsNearestSolution) {
  const Medium rough{.side = 20,
                     .coefficient = [](int x, int y, int /*z*/) { return (x / 3 + y / 4) % 2 == 0 ? 1 : 1e4; },
                     .insulated = true};
  for (const Matrix& matrix : {matrix_of({.side = 20, .insulated = true}), matrix_of(rough)}) {
    const System<double> system(exec, matrix);
    for (const SolveOptions& options : {SolveOptions{}, {.preconditioner = "amg"}, {.solver = "direct"}}) {
      const auto x = system.zeros();
      const Result result = kl::solve(system.A, system.b, x, options);
      EXPECT_TRUE(converged(result));
      EXPECT_LE(result.error_estimate(), 1e-5) << result;
      Numbers error = combine(1, numbers_in(x), -1, widen(narrow<double>(system.answer)));
      EXPECT_TRUE(match(combine(1, error, 1, Numbers(400, 1.0 - error[0])), Numbers(400, 1), 1e-4)) << result;
    }
  }
}

EXECUTOR_TEST(ErrorControl, DoesNotRunAlongTheNullSpaceOfANearlyConsistentSystem) {
  const Matrix two_phases = matrix_of(
      {.side = 30, .coefficient = [](int x, int /*y*/, int /*z*/) { return x < 15 ? 1e-3 : 1; }, .insulated = true});
  const Numbers consistent = reference_product<double>(two_phases, fractions(900, 2));
  for (const double mean : {1e-12, 1e-11, 1e-10, 1e-9}) {
    const auto x = Dense<double>::zeros(exec, 900);
    const Result result =
        kl::solve(csr<double>(exec, two_phases), dense<double>(exec, combine(1, consistent, mean, Numbers(900, 1))), x);
    // Spread evenly, the largest of these means is more than the light rows allow.
    EXPECT_TRUE(result.converged() || (mean == 1e-9 && result.diagnosis().find("null space") != std::string::npos))
        << result;
    EXPECT_LE(kl::norm(x), 60) << result;
  }
}

EXECUTOR_TEST(ErrorControl, ReturnsNoHugeConstantWhereThereIsNoSolution) {
  const Matrix two_phases = matrix_of(
      {.side = 30, .coefficient = [](int x, int /*y*/, int /*z*/) { return x < 15 ? 1e-3 : 1; }, .insulated = true});
  const auto A = csr<double>(exec, two_phases);
  const auto b =
      dense<double>(exec, combine(1, reference_product<double>(two_phases, fractions(900, 2)), 1e-6, Numbers(900, 1)));
  const auto x = Dense<double>::zeros(exec, 900);
  const Result result = kl::solve(A, b, x);
  EXPECT_FALSE(result.converged());
  EXPECT_LE(kl::norm(x), 1e5) << result;
  EXPECT_TRUE(honest(result, A, b, x));
}

SCALAR_TEST(Direct, AppliesItsFactorsWhateverTheGuess) {
  const System<T> system(exec, convection(6));
  const auto x = dense<T>(exec, scaled(1 + 1e-3, system.answer));
  const Result result = Direct<T>(system.A, {.rtol = 1e-2}).solve(system.b, x);
  EXPECT_TRUE(converged(result));
  EXPECT_EQ(result.iterations(), 1);
  EXPECT_TRUE(holds(x, system.answer, 100 * epsilon<T>));
}

}  // namespace
}  // namespace krylith::test

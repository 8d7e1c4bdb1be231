// Boundary values by a penalty or by identity rows, under which a plain residual hides the interior.

#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "krylith/krylith.hpp"
#include "support/grids.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

/// A grid's Laplacian with a ramp from 1 to 2 held on two opposite walls. That ramp is the answer everywhere.
struct Ramp {
  Matrix A;
  Numbers b;
  Numbers answer;
  Numbers on_walls;  ///< and zero inside
};

enum class Walls { penalty, identity_rows, cleared_columns };

/// `weight` is the penalty, or else the Laplacian's factor.
Ramp ramp(int side, Walls walls, double weight) {
  const Matrix L = matrix_of({.side = side, .insulated = true});
  const auto is_wall = [&](std::int64_t i) { return i % side == 0 || i % side == side - 1; };
  const auto value = [&](std::int64_t i) { return 1 + static_cast<double>(i % side) / (side - 1); };
  Ramp ramp{{.cols = L.cols}, {}, {}, {}};
  for (std::int64_t i = 0; i < L.rows(); ++i) {
    Number b = !is_wall(i) ? 0 : value(i) * (walls == Walls::penalty ? weight : 1);
    for (auto k = L.row_offsets[i]; k < L.row_offsets[i + 1]; ++k) {
      const std::int64_t j = L.columns[k];
      if (walls == Walls::penalty) {
        ramp.A.add(j, L.values[k] + (j == i && is_wall(i) ? weight : 0));
      } else if (is_wall(i)) {
        if (j == i) ramp.A.add(j, 1);
      } else if (is_wall(j) && walls == Walls::cleared_columns) {
        b -= weight * L.values[k] * value(j);
      } else {
        ramp.A.add(j, weight * L.values[k]);
      }
    }
    ramp.A.end_row();
    ramp.b.push_back(b);
    ramp.answer.emplace_back(value(i));
    ramp.on_walls.emplace_back(is_wall(i) ? value(i) : 0);
  }
  return ramp;
}

std::vector<Ramp> hidden_interiors(int side) {
  return {ramp(side, Walls::penalty, 1e8), ramp(side, Walls::penalty, 1e30), ramp(side, Walls::identity_rows, 1e-14),
          ramp(side, Walls::cleared_columns, 1e-14)};
}

/// From zero, and from a guess that is right only on the walls.
testing::AssertionResult finds(const Executor& exec, const Ramp& ramp, const SolveOptions& options) {
  for (const Numbers& guess : {Numbers(ramp.b.size()), ramp.on_walls}) {
    const auto x = dense<double>(exec, guess);
    const Result result = kl::solve(csr<double>(exec, ramp.A), dense<double>(exec, ramp.b), x, options);
    const double error = relative_error(numbers_in(x), ramp.answer);
    if (result.converged() && error <= 1e-5 && result.accuracy_warning().empty()) continue;
    return testing::AssertionFailure() << "the error is " << error << " after " << result;
  }
  return testing::AssertionSuccess();
}

SCALAR_TEST(UnevenRows, HideNoEquationOfThree) {
  const auto A = csr<T>(exec, from_rows({{1e30, -1, 0}, {-1, 2, -1}, {0, -1, 1e30}}));
  const auto x = Dense<T>::zeros(exec, 3);
  EXPECT_TRUE(converged(kl::solve(A, dense<T>(exec, {1e30, 0, 1e30}), x)));
  EXPECT_TRUE(holds(x, {1, 1, 1}, 1e-6));
}

EXECUTOR_TEST(UnevenRows, NeedNoSettings) {
  for (const int side : {12, 100}) {
    for (const Ramp& system : hidden_interiors(side)) {
      EXPECT_TRUE(finds(exec, system, {}));
      EXPECT_TRUE(finds(exec, system, {.rtol = 1e-8}));
    }
  }
}

EXECUTOR_TEST(UnevenRows, AreSolvedUnderEveryPreconditioner) {
  for (const Ramp& system : hidden_interiors(16)) {
    for (const std::string& name : preconditioner_names()) {
      SCOPED_TRACE(name);
      EXPECT_TRUE(finds(exec, system, {.preconditioner = name}));
      EXPECT_TRUE(finds(exec, system, {.preconditioner = name, .rtol = 1e-9}));
    }
    EXPECT_TRUE(finds(exec, system, {.solver = "direct"}));
    EXPECT_TRUE(finds(exec, system, {.mixed_precision = true}));
  }
}

SOLVER_TEST(UnevenRows, AreSolvedByEveryMethod) {
  for (const std::string preconditioner : {"none", "jacobi"}) {
    options.preconditioner = preconditioner;
    EXPECT_TRUE(finds(exec, ramp(16, Walls::penalty, 1e30), options));
    EXPECT_TRUE(finds(exec, ramp(16, Walls::cleared_columns, 1e-14), options));
  }
}

EXECUTOR_TEST(UnevenRows, CostMultigridNoIterations) {
  const Ramp system = ramp(100, Walls::penalty, 1e30);
  const Result result = kl::solve(csr<double>(exec, system.A), dense<double>(exec, system.b),
                                  Dense<double>::zeros(exec, system.A.cols), {.preconditioner = "amg"});
  EXPECT_TRUE(converged(result));
  EXPECT_EQ(result.solver(), "cg");
  EXPECT_LE(result.iterations(), 15);
}

SOLVER_TEST(UnevenRows, AreNoticedWhenTheValuesChange) {
  const Ramp hard = ramp(10, Walls::penalty, 1e30);
  const Ramp easy = ramp(10, Walls::penalty, 1);
  const auto A = csr<double>(exec, easy.A);
  Solver<double> solver(A, options);
  const auto x = Dense<double>::zeros(exec, A.cols());
  const Result first = solver.solve(dense<double>(exec, easy.b), x);

  const auto solve_with = [&](const Ramp& system) {
    Array<double> values = A.values();
    copy(dense<double>(exec, system.A.values), Dense<double>::view(exec, values.data(), values.size()));
    fill(x, 0);
    return solver.solve(dense<double>(exec, system.b), x);
  };
  EXPECT_TRUE(converged(solve_with(hard)));
  EXPECT_TRUE(holds(x, hard.answer, 1e-7));
  EXPECT_TRUE(same_course(solve_with(easy), first));
}

EXECUTOR_TEST(UnevenRows, DoNotCountUnderAtolOrWithoutAMatrix) {
  const Ramp system = ramp(12, Walls::penalty, 1e30);
  const auto A = csr<double>(exec, system.A);
  const auto b = dense<double>(exec, system.b);
  const auto guess = dense<double>(exec, system.on_walls);
  for (const Result& result : {kl::solve(A, b, guess.clone(), {.atol = 1e-8 * kl::norm(b)}),
                               kl::solve(as_callable<double>(A), b, guess.clone())}) {
    EXPECT_TRUE(converged(result));
    EXPECT_EQ(result.iterations(), 0);
  }
}

EXECUTOR_TEST(UnevenRows, MayKeepThePlainResidualAboveTheDefault) {
  for (const double weight : {2e11, 1e30}) {
    const Ramp system = ramp(30, Walls::identity_rows, weight);
    const auto A = csr<double>(exec, system.A);
    const auto b = dense<double>(exec, system.b);
    const auto x = Dense<double>::zeros(exec, A.cols());
    const Result result = kl::solve(A, b, x);
    EXPECT_TRUE(converged(result));
    EXPECT_TRUE(holds(x, system.answer, 1e-10));
    EXPECT_GT(result.relative_residual(), 1e-8);
    EXPECT_THAT(result.note(), testing::HasSubstr("rounding keeps the relative residual"));
    EXPECT_THAT(result.warnings(), testing::IsEmpty());
    EXPECT_EQ(result.attempts().size(), 1);

    fill(x, 0);
    const Result named = kl::solve(A, b, x, {.rtol = 1e-8});
    EXPECT_TRUE(ended(named, Status::stagnated));
    EXPECT_THAT(named.diagnosis(), testing::HasSubstr("rounding limits"));
    EXPECT_TRUE(holds(x, system.answer, 1e-10));
  }
}

}  // namespace
}  // namespace krylith::test

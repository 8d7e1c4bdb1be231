#include "krylith/krylith.hpp"
#include "preconditioners/checks.hpp"
#include "support/errors.hpp"
#include "support/grids.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

template <class T>
Result expect_double_answer(Solver<T> solver, const System<T>& system) {
  const auto x = system.zeros();
  Result result = solver.solve(system.b, x);
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(result.options().mixed_precision);
  EXPECT_TRUE(honest(result, system.A, system.b, x));
  EXPECT_TRUE(holds(x, system.answer, accuracy<T>));
  return result;
}

/// Its entries fill the mantissa, so its copy in float is another matrix.
Matrix beyond_float(double factor = 1) {
  Matrix matrix = diffusion(12);
  matrix.values = scaled(factor / 3, matrix.values);
  return matrix;
}

SOLVER_TEST(MixedPrecision, GivesADoubleAnswer) {
  options.mixed_precision = true;
  const System<double> real(exec, scrambled(beyond_float()));
  const System<Number> complex(exec, options.solver == "cocg" ? complex_symmetric(beyond_float()) : beyond_float());
  expect_double_answer(Solver<double>(real.A, options), real);
  expect_double_answer(Solver<Number>(complex.A, options), complex);
}

EXECUTOR_TEST(MixedPrecision, TakesEveryPreconditionerAtAnyScale) {
  for (const double factor : {1.0, 0x1p300, 0x1p-300}) {
    const System<double> system(exec, beyond_float(factor));
    SolveOptions options{.solver = "gmres", .rtol = rtol<double>, .mixed_precision = true};
    expect_double_answer(Solver<double>(system.A, as_callable(jacobi(system.A)), options), system);
    for (const std::string& name : preconditioner_names()) {
      SCOPED_TRACE(name);
      options.preconditioner = name;
      expect_double_answer(Solver<double>(system.A, options), system);
    }
    expect_double_answer<double>(Direct<double>(system.A, {.rtol = rtol<double>, .mixed_precision = true}), system);
  }
}

EXECUTOR_TEST(MixedPrecision, FollowsNewValuesWithoutARefresh) {
  const System<double> system(exec, beyond_float());
  const auto A = csr<double>(exec, beyond_float(-1000));
  Cg<double> solver(A, {.rtol = rtol<double>, .mixed_precision = true});
  set_values(A, beyond_float().values);
  expect_double_answer<double>(std::move(solver), system);
}

EXECUTOR_TEST(MixedPrecision, TakesANullSpaceAndSeveralColumns) {
  const auto A = csr<double>(exec, matrix_of({.side = 20, .insulated = true}));
  const auto b = dense<double>(exec, fractions(800, 1), 2);
  const Result result = kl::solve(
      A, b, Dense<double>::zeros(exec, 400, 2),
      {.solver = "cg", .preconditioner = "amg", .null_space = NullSpace::constant(), .mixed_precision = true});
  EXPECT_TRUE(converged(result));
  EXPECT_LT(result.iterations(), 30);
}

EXECUTOR_TEST(MixedPrecision, YieldsToDoubleWhereFloatCannotSeeTheMatrix) {
  const auto A = csr<double>(exec, from_rows({{1, 1}, {1, 1 + 0x1p-30}}));
  const auto b = dense<double>(exec, {0, -0x1p-30});
  const auto x = Dense<double>::zeros(exec, 2);
  const Result named = kl::solve(A, b, x, {.solver = "gmres", .preconditioner = "none", .mixed_precision = true});
  EXPECT_FALSE(named.converged());
  EXPECT_TRUE(honest(named, A, b, x));

  fill(x, 0);
  const Result automatic = kl::solve(A, b, x, {.rtol = 1e-6, .mixed_precision = true});
  EXPECT_TRUE(converged(automatic));
  EXPECT_TRUE(automatic.attempts().front().options.mixed_precision);
  EXPECT_FALSE(automatic.options().mixed_precision);
  EXPECT_TRUE(holds(x, {1, -1}, 1e-5));
}

EXECUTOR_TEST(MixedPrecision, NeedsAMatrixAndMeansNothingInFloat) {
  const Operator<double> A = as_callable<double>(csr<double>(exec, small_symmetric()));
  EXPECT_ERROR(Cg<double>(A, {.mixed_precision = true}), InvalidArgument, "mixed precision needs the entries");
  const System<float> system(exec, small_symmetric());
  EXPECT_FALSE(kl::solve(system.A, system.b, system.zeros(), {.mixed_precision = true}).options().mixed_precision);
}

}  // namespace
}  // namespace krylith::test

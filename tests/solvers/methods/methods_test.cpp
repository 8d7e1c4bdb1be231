// Each method, with each kind of operator, against a known answer and against the reference executor.

#include <cmath>
#include <cstdint>
#include <string>

#include "krylith/krylith.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/grids.hpp"
#include "support/solver_test.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

bool needs_hermitian(const SolveOptions& options) {
  return options.solver == "cg" || options.solver == "minres" || options.solver == "cocg";
}

/// The most general matrix that the method is meant for.
Matrix suited_to(const SolveOptions& options, std::int64_t side) {
  return needs_hermitian(options) ? diffusion(side) : convection(side);
}

/// Checks a solver of `system` from a zero guess.
template <class T>
Result check(Solver<T> solver, const System<T>& system) {
  const auto x = system.zeros();
  Result result = solver.solve(system.b, x);
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(honest(result, system.A, system.b, x));
  EXPECT_TRUE(holds(x, system.answer, accuracy<T>));
  return result;
}

/// Another order of summation may move the last iteration across the tolerance, and can do no more on these systems.
testing::AssertionResult as_quick(const Result& actual, const Result& expected) {
  if (std::abs(actual.iterations() - expected.iterations()) <= 1) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual.iterations() << " iterations, not " << expected.iterations();
}

SCALAR_SOLVER_TEST(Method, AgreesWithTheReference) {
  const Matrix matrix = suited_to(options, 23);
  const System<T> system(exec, matrix);
  const System<T> reference(Executor::reference(), matrix);
  for (const char* preconditioner : {"none", "jacobi"}) {
    SCOPED_TRACE(preconditioner);
    options.preconditioner = preconditioner;
    const Result result = check(Solver<T>(system.A, options), system);
    EXPECT_TRUE(as_quick(result, check(Solver<T>(reference.A, options), reference)));
    EXPECT_EQ(result.solver(), options.solver);
    EXPECT_EQ(result.preconditioner(), preconditioner);
  }
}

// This runs every step of a method, over several blocks, in few enough launches for compute-sanitizer's racecheck.
SCALAR_SOLVER_TEST(Method, TakesTheSameFirstStepsAsTheReference) {
  const Matrix matrix = suited_to(options, 25);
  options.preconditioner = "auto";
  options.max_iterations = 2;
  const auto iterate = [&](const Executor& where, bool as_functions) {
    const System<T> system(where, matrix);
    const Operator<T> A = system.A;
    const auto x = system.zeros();
    Solver<T> solver =
        as_functions ? Solver<T>(as_callable(A), as_callable(jacobi(A)), options) : Solver<T>(A, jacobi(A), options);
    EXPECT_TRUE(ended(solver.solve(system.b, x), Status::iteration_limit));
    return numbers_in(x);
  };
  const Numbers expected = iterate(Executor::reference(), false);
  for (const bool as_functions : {false, true}) EXPECT_TRUE(match(iterate(exec, as_functions), expected, accuracy<T>));
}

SCALAR_SOLVER_TEST(Method, TakesACallablePreconditioner) {
  const System<T> system(exec, suited_to(options, 9));
  const Operator<T> M = jacobi(system.A);
  options.preconditioner = "auto";
  const Result expected = check(Solver<T>(system.A, M, options), system);
  EXPECT_TRUE(as_quick(check(Solver<T>(system.A, as_callable(M), options), system), expected));
}

SCALAR_SOLVER_TEST(Method, NeedsNoMatrix) {
  const System<T> system(exec, suited_to(options, 9));
  const Operator<T> A = as_callable<T>(system.A);
  options.preconditioner = "auto";
  for (const auto& M : {identity(A), jacobi(system.A), as_callable(jacobi(system.A))}) {
    SCOPED_TRACE(M.name());
    const auto x = system.zeros();
    const Result result = Solver<T>(A, M, options).solve(system.b, x);
    EXPECT_TRUE(converged(result));
    EXPECT_TRUE(holds(x, system.answer, accuracy<T>));
    SolveOptions plain_rule = options;
    plain_rule.rtol = 0;
    plain_rule.atol = rtol<T> * kl::norm(system.b);
    EXPECT_TRUE(as_quick(result, Solver<T>(system.A, M, plain_rule).solve(system.b, system.zeros())));

    // Here the true residual is the one that the callable gives, in its own precision.
    const auto r = system.b.clone();
    A.apply(-1, x, 1, r);
    EXPECT_TRUE(match({result.relative_residual()}, {kl::norm(r) / kl::norm(system.b)}, 8 * epsilon<T>));
  }
}

SCALAR_SOLVER_TEST(Method, NeedsOneIterationWithTheExactInverse) {
  Numbers entries;
  for (int k = 1; k <= 15; ++k) entries.emplace_back(k, needs_hermitian(options) ? 0 : 1);
  const System<T> scaling(exec, diagonal(entries));
  options.preconditioner = "auto";
  EXPECT_EQ(check(Solver<T>(scaling.A, jacobi(scaling.A), options), scaling).iterations(), 1);

  const System<T> full(exec, from_rows({{2, 1}, {1, 1}}));
  EXPECT_EQ(check(Solver<T>(full.A, csr<T>(exec, from_rows({{1, -1}, {-1, 2}})), options), full).iterations(), 1);
}

SOLVER_TEST(Method, RunsOnEveryFormatAndKernel) {
  const Matrix matrix = scrambled(suited_to(options, 17));
  const System<double> system(exec, matrix);
  options.preconditioner = "jacobi";
  options.rtol = 1e-3;
  const auto expected = system.zeros();
  const Result first = kl::solve(system.A, system.b, expected, options);
  for (const auto& variant : every_variant<double>(exec, matrix)) {
    const auto x = system.zeros();
    const Result result = kl::solve(variant.matrix, system.b, x, options);
    EXPECT_TRUE(converged(result)) << variant.name;
    EXPECT_EQ(result.iterations(), first.iterations()) << variant.name;
    EXPECT_TRUE(holds(x, numbers_in(expected), 1e-12)) << variant.name;
  }
}

SOLVER_TEST(Method, SolvesWithOneVeryLongRow) {
  const System<double> system(exec, with_one_long_row(5000, 2));
  const int bound = options.solver == "idr" ? 5 + 5 / options.shadow_vectors : 5;
  for (const Kernel kernel : {Kernel::automatic, Kernel::merge}) {
    EXPECT_LE(check(Solver<double>(system.A.with_kernel(kernel), options), system).iterations(), bound)
        << "the eigenvalues are 3, 4, and three more that the long row makes";
  }
}

SOLVER_TEST(Method, TakesMoreRowsThanAGpuHasThreads) {
  // Three eigenvalues, so three iterations find the answer if no row is left out of any step.
  Numbers entries(300'007);
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = static_cast<double>(2 + i % 3);
  const System<double> system(exec, diagonal(entries));
  EXPECT_EQ(check(Solver<double>(system.A, options), system).iterations(), 3);
}

SCALAR_SOLVER_TEST(Method, RepeatsToTheBit) {
  // Long enough for several threads and thread blocks. A few iterations show any difference.
  const Matrix matrix = suited_to(options, 141);
  const System<T> system(exec, matrix);
  options.preconditioner = "jacobi";
  options.max_iterations = 5;  // a whole cycle of IDR
  options.history = true;
  const auto expected = system.zeros();
  const Result first = kl::solve(system.A, system.b, expected, options);
  EXPECT_TRUE(honest(first, system.A, system.b, expected));
  EXPECT_LT(first.relative_residual(), 0.1);
  for (const Executor& twin : twins_of(exec)) {
    const auto x = Dense<T>::zeros(twin, matrix.cols);
    EXPECT_TRUE(same_course(kl::solve(system.A.to(twin), system.b.to(twin), x, options), first));
    EXPECT_TRUE(same_bits(numbers_in(x), numbers_in(expected)));
  }
}

SOLVER_TEST(Method, TakesComplexNumbersAlignedOnlyToTheirParts) {
  auto parts = Dense<double>::zeros(exec, 27);
  auto* numbers = reinterpret_cast<Number*>(parts.data() + 1);
  const auto A = csr<Number>(exec, small_symmetric());
  const auto b = Dense<Number>::view(exec, numbers, 3);
  const auto x = Dense<Number>::view(exec, numbers + 3, 3);
  kl::copy(dense<Number>(exec, {6, 10, 8}), b);
  kl::copy(dense<Number>(exec, small_symmetric().values), Dense<Number>::view(exec, numbers + 6, 7));
  options.preconditioner = "jacobi";
  kl::solve(Csr<Number>::view(exec, 3, 3, A.row_offsets().data(), A.columns().data(), numbers + 6), b, x, options);
  EXPECT_TRUE(holds(x, {1, 2, 3}, accuracy<Number>));
}

SCALAR_SOLVER_TEST(Method, SaysWhichRunnerRan) {
  const auto runner = [&](const Operator<T>& A) {
    return kl::solve(A, Dense<T>::filled(exec, A.rows(), 1), Dense<T>::zeros(exec, A.rows()), options).runner();
  };
  const auto A = csr<T>(exec, small_symmetric());
  const std::string general = exec.is_gpu() ? "stream" : "cpu";
  const bool is_listed = options.solver == "cg" || options.solver == "bicgstab" || options.solver == "gmres";
  const bool covered = exec.is_gpu() && options.one_kernel && !is_complex<T> && is_listed;
  EXPECT_EQ(runner(as_callable<T>(A)), general);
  for (const char* preconditioner : {"none", "jacobi"}) {
    options.preconditioner = preconditioner;
    EXPECT_EQ(runner(A), covered ? "one-kernel" : general);
    EXPECT_EQ(runner(pack(csr<T>(exec, diffusion(12)))), covered ? "one-kernel" : general);
    EXPECT_EQ(runner(csr<T, std::int64_t>(exec, small_symmetric())), general);
  }
}

SCALAR_SOLVER_TEST(Cg, SolvesANegativeDefiniteSystem, "cg", "minres") {
  Matrix matrix = diffusion(5);
  matrix.values = scaled(-1, matrix.values);
  const System<T> system(exec, matrix);
  for (const char* preconditioner : {"none", "jacobi", "ic0"}) {
    options.preconditioner = preconditioner;
    check(Solver<T>(system.A, options), system);
  }
}

SCALAR_SOLVER_TEST(Gmres, TakesAnyRestartLength, "gmres", "fgmres") {
  const System<T> system(exec, convection(3));
  for (const std::int64_t restart : {1LL, 2LL, 9LL, 40LL, 1LL << 40}) {
    SCOPED_TRACE(restart);
    options.restart = restart;
    const Result result = check(Solver<T>(system.A, options), system);
    EXPECT_EQ(result.iterations() <= 9, restart >= 9) << "a full cycle spans the whole space";
  }
}

SOLVER_TEST(Gmres, SolvesWhereTheSquareOfAProductOverflows, "gmres") {
  const auto A = csr<double>(exec, diagonal({0x1p530, 0x1p530, 0x1p530, 0x1p530}));
  const auto x = Dense<double>::zeros(exec, 4);
  options.preconditioner = "none";
  EXPECT_TRUE(converged(solve(A, Dense<double>::filled(exec, 4, 0x1p530), x, options)));
  EXPECT_TRUE(holds(x, {1, 1, 1, 1}, 1e-12));
}

/// Its eigenvalues surround the origin, so GMRES takes every one of the steps.
Matrix cyclic_shift(std::int64_t order) {
  Matrix shift{.cols = order};
  for (std::int64_t i = 0; i < order; ++i) {
    shift.add((i + 1) % order, std::polar(1., static_cast<double>(i % 3) / 8));
    shift.end_row();
  }
  return shift;
}

SCALAR_SOLVER_TEST(Gmres, KeepsABasisOfAnyLengthOrthogonal, "gmres") {
  for (const std::int64_t order : {8, 9, 16, 17, 32, 33, 50, 51, 70}) {
    const System<T> system(exec, cyclic_shift(order));
    options.restart = order;
    EXPECT_EQ(check(Solver<T>(system.A, options), system).iterations(), order);
  }
}

SCALAR_SOLVER_TEST(Fgmres, TakesAPreconditionerThatChanges, "fgmres") {
  const System<T> system(exec, convection(9));
  const Operator<T> inner_solve(exec, 81, 81, [&](const Dense<T>& r, Dense<T>& z) {
    fill(z, 0);
    Gmres<T>(system.A, {.max_iterations = 4}).solve(r, z);
  });
  options.preconditioner = "auto";
  const std::int64_t outer = check(Solver<T>(system.A, inner_solve, options), system).iterations();
  EXPECT_LT(3 * outer, check(Solver<T>(system.A, identity(system.A), options), system).iterations());
}

SCALAR_SOLVER_TEST(Cocg, SolvesAComplexSymmetricSystem, "cocg") {
  const Matrix matrix = complex_symmetric(diffusion(12));
  const System<T> system(exec, matrix);
  const System<T> reference(Executor::reference(), matrix);
  for (const char* preconditioner : {"none", "jacobi", "block-jacobi"}) {
    options.preconditioner = preconditioner;
    EXPECT_TRUE(
        as_quick(check(Solver<T>(system.A, options), system), check(Solver<T>(reference.A, options), reference)));
  }
}

SCALAR_SOLVER_TEST(Minres, IsGmresWithoutRestartsOnAnIndefiniteSystem, "minres") {
  Matrix negative = diffusion(4);
  negative.values = scaled(-0.5, negative.values);
  const System<T> system(exec, side_by_side(diffusion(5), negative));
  options.history = true;
  const std::vector<double> actual = check(Solver<T>(system.A, options), system).history();
  const auto expected = Gmres<T>(system.A, {.restart = 41, .history = true}).solve(system.b, system.zeros()).history();
  for (int k = 0; k < 10; ++k) EXPECT_NEAR(actual[k], expected[k], 1000 * epsilon<T>);

  options.preconditioner = "jacobi";  // whose signs are mixed
  check(Solver<T>(system.A, options), system);
  options.preconditioner = "auto";
  EXPECT_TRUE(ended(Solver<T>(system.A, system.A, options).solve(system.b, system.zeros()), Status::indefinite));
}

SCALAR_SOLVER_TEST(Idr, EndsWithinItsBoundForAnyShadowSpace, "idr") {
  const System<T> system(exec, convection(4));
  for (const int s : {1, 2, 4, 7, 8}) {
    options.shadow_vectors = s;
    EXPECT_LE(check(Solver<T>(system.A, options), system).iterations(), 16 + 16 / s) << s;
  }
  options.shadow_vectors = 9;
  EXPECT_ERROR(Solver<T>(system.A, options), InvalidArgument, "shadow_vectors");
}

EXECUTOR_TEST(NamedSolvers, AreTheirOwnMethod) {
  const System<double> system(exec, diffusion(3));
  const auto& A = system.A;
  const SolveOptions options{.rtol = rtol<double>};
  const auto what_ran = [&](Solver<double> solver) {
    const Result result = check(std::move(solver), system);
    return result.solver() + " " + result.preconditioner() + result.reason();
  };
  EXPECT_EQ(what_ran(Cg<double>(A, options)), "cg none");
  EXPECT_EQ(what_ran(Cg<double>(A, kl::jacobi(A), {.rtol = 1e-10})), "cg jacobi");
  EXPECT_EQ(what_ran(Bicgstab<double>(A, options)), "bicgstab none");
  EXPECT_EQ(what_ran(Bicgstab<double>(A, kl::identity(A), options)), "bicgstab none");
  EXPECT_EQ(what_ran(Gmres<double>(A, {.preconditioner = "jacobi", .rtol = 1e-10})), "gmres jacobi");
  EXPECT_EQ(what_ran(Gmres<double>(A, as_callable(kl::jacobi(A)), options)), "gmres callable");
  EXPECT_EQ(what_ran(Fgmres<double>(A, options)), "fgmres none");
  EXPECT_EQ(what_ran(Minres<double>(A, kl::jacobi(A), options)), "minres jacobi");
  EXPECT_EQ(what_ran(Idr<double>(A, options)), "idr none");
  EXPECT_EQ(what_ran(Lsmr<double>(A, options)), "lsmr none");
  EXPECT_EQ(what_ran(Direct<double>(A, options)), "direct none");
}

}  // namespace
}  // namespace krylith::test

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <fstream>

#include "krylith/krylith.hpp"
#include "support/executors.hpp"
#include "support/grids.hpp"
#include "support/solver_test.hpp"
#include "support/vector_widths.hpp"

namespace krylith::test {
namespace {

/// The two new entries lie on no diagonal that is worth storing.
Matrix with_corners_joined(Matrix symmetric) {
  for (int corner = 0; corner < 2; ++corner) {
    symmetric.add(0, -0.01);
    ++symmetric.row_offsets.back();
    symmetric = transposed(symmetric);
  }
  return symmetric;
}

/// Multiplies A by `factor`, and so divides the answer by it.
template <class T>
void scale_values(Csr<T>& A, T factor) {
  kl::scale(factor, Dense<T>::view(A.executor(), A.values().data(), A.nnz()));
}

SCALAR_SOLVER_TEST(Packing, SolvesWithAMatrixThatTheCallerPacked) {
  const System<T> system(exec, diffusion(12));
  const auto x = system.zeros();
  options.preconditioner = "jacobi";
  const Result result = solve(pack(system.A), system.b, x, options);
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(honest(result, system.A, system.b, x));
  EXPECT_EQ(result.format(), "packed");
  EXPECT_TRUE(result.warnings().empty());
}

SOLVER_TEST(Packing, IteratesAlikeInEveryEncoding) {
  const Matrix joined = with_corners_joined(from_gallery("diffusion7", 9));

  options.preconditioner = "jacobi";
  options.max_iterations = 6;
  for (const Matrix& matrix : {from_gallery("diffusion27", 9), from_gallery("mesh", 1500), joined}) {
    const System<double> system(exec, matrix);
    const Packed<double> P = pack(system.A);
    const auto x = system.zeros();
    const auto expected = system.zeros();
    EXPECT_EQ(solve(P, system.b, x, options).iterations(), 6);
    solve(system.A, system.b, expected, options);
    EXPECT_TRUE(holds(x, numbers_in(expected), 1e-10)) << P.describe();
  }
}

EXECUTOR_TEST(Packing, LeavesTheChoiceOfMethodAsItWas) {
  const System<double> system(exec, diffusion(12));
  const Result result = solve(pack(system.A), system.b, system.zeros());
  EXPECT_EQ(result.solver(), "cg");
  EXPECT_EQ(result.preconditioner(), "jacobi");
}

SOLVER_TEST(Packing, HappensByItselfAndChangesOnlyTheRounding) {
  const System<double> system(exec, worth_packing(exec));
  const auto x = system.zeros();
  const Result result = solve(system.A, system.b, x, options);
  EXPECT_EQ(result.format(), exec == Executor::reference() ? "csr" : "packed");
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(honest(result, system.A, system.b, x));

  options.pack = false;
  const Result plain = solve(system.A, system.b, system.zeros(), options);
  EXPECT_EQ(plain.format(), "csr");
  EXPECT_NEAR(static_cast<double>(result.iterations()) / static_cast<double>(plain.iterations()), 1, 0.1);
}

TEST(Packing, DoesNotHappenWhereItWouldNotPayOrTheCallerHasChosen) {
  const auto format = [](const Operator<double>& A, SolveOptions options = {}) {
    const auto b = Dense<double>::filled(A.executor(), A.rows(), 1);
    return solve(A, b, Dense<double>::zeros(A.executor(), A.rows()), std::move(options)).format();
  };
  const auto A = csr<double>(Executor::cpu(), worth_packing(Executor::cpu()));
  EXPECT_EQ(format(A), "packed");
  EXPECT_EQ(format(csr<double, std::int64_t>(Executor::cpu(), worth_packing(Executor::cpu()))), "packed");
  EXPECT_EQ(format(A, {.max_iterations = 10}), "csr");
  EXPECT_EQ(format(csr<double>(Executor::cpu(), diffusion(10))), "csr");
  EXPECT_EQ(format(gallery<double>("mesh", 4000, Executor::cpu())), "csr");
  Matrix dominant = worth_packing(Executor::cpu());
  std::ranges::replace(dominant.values, 7.25, 8.);
  EXPECT_EQ(format(csr<double>(Executor::cpu(), dominant)), "csr");
  EXPECT_EQ(format(A.with_kernel(Kernel::scalar)), "csr");
  EXPECT_EQ(format(to_ell(A)), "ell");
  EXPECT_EQ(format(as_callable<double>(A)), "callable");
}

TEST(Packing, NeverCostsASmallSystemTheOneKernelRunner) {
  SKIP_WITHOUT_GPU();
  const System<double> system(Executor::cuda(), with_corners_joined(worth_packing(Executor::cuda())));
  const Result result = solve(system.A, system.b, system.zeros());
  EXPECT_EQ(result.runner(), "one-kernel");
  EXPECT_TRUE(converged(result));
}

/// Just large enough for a solver that is used again to pack it.
Matrix mesh_for_many_solves(const Executor& exec) { return from_gallery("mesh", exec.is_gpu() ? 300'000 : 16'000); }

EXECUTOR_TEST(Packing, HappensWhenTheAutomaticChoiceIsUsedAgain) {
  if (exec == Executor::reference()) GTEST_SKIP() << "it never packs by itself";
  System<double> system(exec, mesh_for_many_solves(exec));
  for (const SolveOptions& options : {SolveOptions{.preconditioner = "amg"},
                                      {.preconditioner = "amg", .pack = false},
                                      {.solver = "cg", .preconditioner = "amg"}}) {
    Solver<double> solver(system.A, options);
    const Result first = solver.solve(system.b, system.zeros());
    EXPECT_EQ(first.format(), "csr");
    for (int round = 0; round < 3; ++round) {
      const auto x = system.zeros();
      const Result later = solver.solve(system.b, x);
      EXPECT_EQ(later.format(), options.pack && options.solver != "cg" ? "packed" : "csr");
      EXPECT_TRUE(converged(later));
      EXPECT_TRUE(honest(later, system.A, system.b, x, 1e-8));
      EXPECT_LE(later.iterations(), first.iterations() + 1);
      scale_values(system.A, 1.7);
      solver.refresh();
    }
  }
}

EXECUTOR_TEST(Packing, LeavesTheCallersPreconditionerAsItIs) {
  if (exec == Executor::reference()) GTEST_SKIP() << "it never packs by itself";
  const System<double> system(exec, mesh_for_many_solves(exec));
  const Operator<double> M = amg(system.A);
  const auto applied = [&] {
    const auto y = system.zeros();
    M.apply(system.b, y);
    return numbers_in(y);
  };
  const Numbers before = applied();
  Solver<double> solver(system.A, M);
  solver.solve(system.b, system.zeros());
  EXPECT_EQ(solver.solve(system.b, system.zeros()).format(), "packed");
  EXPECT_TRUE(same_bits(applied(), before));
}

SOLVER_TEST(Packing, NeverIteratesOnAStaleCopyOfItsOwn) {
  System<double> system(exec, worth_packing(exec));
  Solver<double> solver(system.A, options);
  const Result first = solver.solve(system.b, system.zeros());

  // With the old values, every correction would have the wrong sign.
  scale_values(system.A, -2.0);
  const auto x = system.zeros();
  const Result second = solver.solve(system.b, x);
  EXPECT_TRUE(same_course(second, first));
  EXPECT_TRUE(converged(second));
  EXPECT_TRUE(honest(second, system.A, system.b, x));
  EXPECT_EQ(second.format(), first.format());
}

SOLVER_TEST(Packing, NoticesOneChangedValueThatEndsTheSymmetry, "gmres") {
  System<double> system(exec, worth_packing(exec));
  Solver<double> solver(system.A, options);
  solver.solve(system.b, system.zeros());

  kl::fill(Dense<double>::view(exec, system.A.values().data() + 1, 1), -0.5);
  const auto x = system.zeros();
  const auto fresh_x = system.zeros();
  EXPECT_TRUE(same_course(solver.solve(system.b, x), solve(system.A, system.b, fresh_x, options)));
  EXPECT_TRUE(same_bits(numbers_in(x), numbers_in(fresh_x)));
}

SOLVER_TEST(Packing, PassesOverTheCallersStaleCopyAndSaysSo, "cg") {
  System<double> system(exec, diffusion(12));
  Solver<double> solver(pack(system.A.with_kernel(Kernel::merge)), options);
  const Result first = solver.solve(system.b, system.zeros());

  scale_values(system.A, -2.0);
  const auto x = system.zeros();
  const Result stale = solver.solve(system.b, x);
  EXPECT_TRUE(converged(stale));
  EXPECT_TRUE(honest(stale, system.A, system.b, x));
  EXPECT_EQ(stale.format(), "csr");
  EXPECT_EQ(stale.runner(), exec.is_gpu() ? "stream" : "cpu");
  ASSERT_EQ(stale.warnings().size(), 1U);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "refresh()", stale.warnings()[0]);
  EXPECT_EQ(first.format(), "packed");

  solver.refresh();
  const Result refreshed = solver.solve(system.b, system.zeros());
  EXPECT_TRUE(converged(refreshed));
  EXPECT_EQ(refreshed.format(), "packed");
  EXPECT_EQ(refreshed.runner(), first.runner());
  EXPECT_TRUE(refreshed.warnings().empty());
}

/// Lets the process map only so many bytes more, for as long as this lives.
class MemoryLimit {
 public:
  explicit MemoryLimit(std::int64_t spare_bytes) {
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &before_);
    const rlimit limit{static_cast<rlim_t>(pages * sysconf(_SC_PAGESIZE) + spare_bytes), before_.rlim_max};
    setrlimit(RLIMIT_AS, &limit);
  }
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  ~MemoryLimit() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

[[noreturn]] void solve_with_little_memory() {
  // The packed copy takes 7 vectors, and GMRES 10. Both are too large to come from memory that malloc has kept.
  const Executor exec = Executor::cpu(1);
  const auto A = gallery<double>("poisson7", 90, exec);
  const auto b = Dense<double>::filled(exec, A.rows(), 1);
  const auto x = Dense<double>::zeros(exec, A.rows());
  const auto format_with = [&](std::int64_t spare_vectors) {
    const MemoryLimit limit(spare_vectors * A.rows() * std::int64_t{sizeof(double)});
    return Gmres<double>(A, {.restart = 5, .time_limit = 0}).solve(b, x).format();
  };
  EXPECT_THROW(format_with(5), OutOfMemory);
  EXPECT_EQ(format_with(14), "csr");
  EXPECT_EQ(format_with(25), "packed");
  std::_Exit(testing::Test::HasFailure() ? 1 : 0);
}

TEST(Packing, GivesWayToTheWorkVectorsWhenMemoryIsShort) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitiser stops the program when an allocation fails";
#endif
  // In a new process, where no earlier test has left free memory in the heap.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(solve_with_little_memory(), testing::ExitedWithCode(0), "");
}

TEST(Packing, RaisesNoFloatingPointExceptionOverAPenalty) {
  Matrix matrix = worth_packing(Executor::cpu());
  for (std::size_t k = 0; k < 1000; ++k) matrix.values[k] += static_cast<double>(k) / 1024;
  matrix.values[0] = 1e40;
  const auto A = csr<double>(Executor::cpu(1), matrix);
  std::feclearexcept(FE_ALL_EXCEPT);
  pack(A);
  EXPECT_EQ(std::fetestexcept(FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO), 0);
}

SOLVER_TEST(Packing, GivesTheSameBitsForAnyNumberOfThreads) {
  const auto answer = [&](const Executor& twin) {
    const auto A = gallery<double>("mesh", 3000, twin);
    const auto x = Dense<double>::zeros(twin, A.rows());
    options.max_iterations = 20;
    solve(pack(A), Dense<double>::filled(twin, A.rows(), 1), x, options);
    return numbers_in(x);
  };
  const Numbers first = answer(exec);
  for (const Executor& twin : twins_of(exec)) EXPECT_TRUE(same_bits(answer(twin), first));
}

template <class T>
void compare_vector_widths(const Executor& exec, SolveOptions options) {
  const System<T> system(exec, diffusion(12));
  options.preconditioner = "jacobi";
  const auto answer = [&] {
    const auto x = system.zeros();
    const Result result = solve(pack(system.A), system.b, x, options);
    Numbers numbers = numbers_in(x);
    numbers.emplace_back(result.relative_residual());
    return numbers;
  };
  const Numbers expected = answer();
  at_narrower_widths([&] { EXPECT_TRUE(same_bits(answer(), expected)); });
}

TEST(Packing, GivesTheSameBitsAtEveryVectorWidth) {
  run_methods<float>(Executor::cpu(), {}, compare_vector_widths<float>);
  run_methods<double>(Executor::cpu(), {}, compare_vector_widths<double>);
}

}  // namespace
}  // namespace krylith::test

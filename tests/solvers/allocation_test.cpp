#include <cstdint>

#include "core/memory/allocation_count.hpp"
#include "krylith/krylith.hpp"
#include "solvers/time_steps.hpp"
#include "support/heap.hpp"
#include "support/layouts.hpp"
#include "support/solver_test.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

/// Allocations so far: on the host's heap, and of arrays on any executor.
std::int64_t allocations() { return host_heap.requests + detail::allocation_count().calls; }

SOLVER_TEST(Allocation, NoneInAHundredTimeStepsAfterTheFirst) {
  const std::int64_t at_start = allocations();
  TimeSteps steps(exec, Kernel::automatic, options);
  int converged_steps = steps.step();
  const std::int64_t after_first = allocations();
  for (int step = 1; step < 100; ++step) converged_steps += steps.step();
  EXPECT_EQ(allocations(), after_first);
  EXPECT_GT(after_first, at_start);
  EXPECT_EQ(converged_steps, 100);
  EXPECT_TRUE(steps.has_the_answer());
}

SCALAR_SOLVER_TEST(Allocation, NoneInASecondSolve) {
  // The first solve is the shorter one, and the second has to restart.
  const System<T> system(exec, diffusion(4));
  const Operator<T> merging = system.A.with_kernel(Kernel::merge);
  options.restart = 4;
  std::vector<Operator<T>> operators{system.A, merging, as_callable(merging)};
  for (const auto& variant : every_format<T>(exec, diffusion(4))) operators.push_back(variant.matrix);
  for (const auto& A : operators) {
    Solver<T> solver(A, options);
    solver.solve(system.b, dense<T>(exec, combine(1, system.answer, 100 * rtol<T>, fractions(16, 1))));
    const auto x = system.zeros();
    const std::int64_t before = allocations();
    const Result result = solver.solve(system.b, x);
    EXPECT_EQ(allocations(), before) << A.name();
    EXPECT_TRUE(converged(result));
  }
}

SOLVER_TEST(Allocation, NoneWhenNewValuesWidenThePackedCopy, "bicgstab") {
  System<double> system(exec, worth_packing(exec));
  Solver<double> solver(system.A, options);
  solver.solve(system.b, system.zeros());
  const auto values = Dense<double>::view(exec, system.A.values().data(), system.A.nnz());
  kl::axpy(0.01, dense<double>(exec, fractions(system.A.nnz(), 1)), values);

  const auto x = system.zeros();
  const std::int64_t before = allocations();
  const Result result = solver.solve(system.b, x);
  EXPECT_EQ(allocations(), before);
  EXPECT_TRUE(converged(result));
  EXPECT_EQ(result.format(), exec == Executor::reference() ? "csr" : "packed");
}

SOLVER_TEST(Allocation, NoArrayWhenTheCallersPackedMatrixGoesStale, "cg") {
  System<double> system(exec, diffusion(12));
  Solver<double> solver(pack(system.A), options);
  const auto x = system.zeros();
  solver.solve(system.b, x);
  kl::scale(2, Dense<double>::view(exec, system.A.values().data(), system.A.nnz()));

  const std::int64_t before = detail::allocation_count().calls;
  EXPECT_EQ(solver.solve(system.b, x).format(), "csr");
  solver.refresh();
  EXPECT_EQ(solver.solve(system.b, x).format(), "packed");
  EXPECT_EQ(detail::allocation_count().calls, before);
}

SOLVER_TEST(Allocation, NoneForStridedOperands) {
  const auto matrix = csr<double>(exec, small_symmetric());
  for (const auto& A : {Operator<double>(matrix), as_callable<double>(matrix)}) {
    Solver<double> solver(A, options);
    Embedded<double> b(exec, {6, 10, 8}, 1, {.row = 2});
    Embedded<double> x(exec, {0, 0, 0}, 1, {.row = 3});
    solver.solve(b.view(), x.view());
    kl::fill(x.view(), 1);
    const std::int64_t before = allocations();
    const Result result = solver.solve(b.view(), x.view());
    EXPECT_EQ(allocations(), before) << A.name();
    EXPECT_TRUE(converged(result));
  }
}

SOLVER_TEST(Allocation, NoneForANullSpace, "cg") {
  options.null_space = NullSpace::constant();
  Solver<double> solver(csr<double>(exec, from_rows({{1, -1}, {-1, 1}})), options);
  const auto b = dense<double>(exec, {1, 2});
  const auto x = Dense<double>::zeros(exec, 2);
  solver.solve(b, x.clone());
  const std::int64_t before = allocations();
  const Result result = solver.solve(b, x);
  EXPECT_EQ(allocations(), before);
  EXPECT_TRUE(converged(result));
}

SOLVER_TEST(Allocation, CgNeedsAtMostFiveWorkVectorsAndTheWeightsOfTheRows, "cg") {
  const System<double> system(exec, diffusion(200));
  const auto vector_bytes = static_cast<double>(system.b.rows() * sizeof(double));
  const auto x = system.zeros();
  const auto M = jacobi(system.A);
  options.preconditioner = "auto";
  options.max_iterations = 2;
  for (const auto& preconditioner : {M, identity(M), as_callable(M)}) {
    const auto before = detail::allocation_count().bytes;
    Solver<double>(system.A, preconditioner, options).solve(system.b, x);
    const double vectors = static_cast<double>(detail::allocation_count().bytes - before) / vector_bytes;
    EXPECT_LT(vectors, 6.5) << preconditioner.name() << "; the half is for scalars and partial sums";
    EXPECT_GE(vectors, 3) << "the count misses something";
  }
}

}  // namespace
}  // namespace krylith::test

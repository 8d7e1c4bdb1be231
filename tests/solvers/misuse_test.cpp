#include <string>
#include <utility>
#include <vector>

#include "krylith/krylith.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

EXECUTOR_TEST(Misuse, ImpossibleOptions) {
  const auto A = csr<double>(exec, small_nonsymmetric());
  const std::vector<std::pair<SolveOptions, std::string>> cases{{{.solver = "sor"}, "sor"},
                                                                {{.solver = "sor"}, "bicgstab"},
                                                                {{.preconditioner = "magic"}, "magic"},
                                                                {{.preconditioner = "magic"}, "jacobi"},
                                                                {{.rtol = -1e-8}, "rtol"},
                                                                {{.rtol = not_a_number}, "rtol"},
                                                                {{.rtol = infinity}, "rtol"},
                                                                {{.atol = -1}, "atol"},
                                                                {{.atol = not_a_number}, "atol"},
                                                                {{.max_iterations = -1}, "max_iterations"},
                                                                {{.restart = 0}, "restart"},
                                                                {{.time_limit = -1}, "time_limit"},
                                                                {{.time_limit = not_a_number}, "time_limit"},
                                                                {{.batch = -1}, "batch"},
                                                                {{.batch = 257}, "batch"}};
  for (const auto& [options, name] : cases) EXPECT_ERROR(Solver<double>(A, options), InvalidArgument, name);
}

EXECUTOR_TEST(Misuse, OptionsThatContradictTheArguments) {
  const auto A = csr<double>(exec, small_symmetric());
  EXPECT_ERROR(Cg<double>(A, {.solver = "gmres"}), InvalidArgument, "gmres");
  EXPECT_ERROR(Cg<double>(A, jacobi(A), {.preconditioner = "none"}), InvalidArgument, "twice");
}

SOLVER_TEST(Misuse, OperatorsThatDoNotFit) {
  const auto A = csr<double>(exec, small_symmetric());
  const auto wide = csr<double>(exec, from_rows({{1, 2, 3}, {4, 5, 6}}));
  EXPECT_ERROR(Solver<double>(wide, options), InvalidArgument, "2 x 3");
  options.preconditioner = "jacobi";
  EXPECT_ERROR(Solver<double>(as_callable<double>(A), options), InvalidArgument, "diagonal");
  options.preconditioner = "auto";
  EXPECT_ERROR(Solver<double>(A, wide, options), InvalidArgument, "2 x 3");
  EXPECT_ERROR(Solver<double>(A, csr<double>(exec, diagonal({1, 2})), options), InvalidArgument, "2 x 2");
  EXPECT_ERROR(Solver<double>(A, A.to(other_than(exec)), options), InvalidArgument, "is on " + other_than(exec).name());
}

SOLVER_TEST(Misuse, OperandsThatDoNotFit) {
  Solver<double> solver(csr<double>(exec, small_symmetric()), options);
  const auto b = dense<double>(exec, {6, 10, 8});
  const auto x = Dense<double>::zeros(exec, 3);
  const Executor other = other_than(exec);
  const std::string where = " is on " + other.name() + " but A is on " + exec.name();
  EXPECT_ERROR(solver.solve(b, x.to(other)), InvalidArgument, "x" + where + "; move it with x.to(A.executor())");
  EXPECT_ERROR(solver.solve(b.to(other), x), InvalidArgument, "b" + where + "; move it with b.to(A.executor())");
  EXPECT_ERROR(solver.solve(Dense<double>::zeros(exec, 7), x), InvalidArgument, "7");
  EXPECT_ERROR(solver.solve(b, Dense<double>::zeros(exec, 7)), InvalidArgument, "7");
  EXPECT_ERROR(solver.solve(b, Dense<double>::zeros(exec, 3, 7)), InvalidArgument, "7");
  EXPECT_ERROR(solver.solve(b, b), InvalidArgument, "overlap");
  EXPECT_ERROR(solver.solve(b, Dense<double>::view(exec, x.data(), 3)), InvalidArgument, "read-only");

  EXPECT_TRUE(converged(solver.solve(Dense<double>::view(exec, b.data(), 3), x))) << "b may be read-only";
  EXPECT_TRUE(holds(x, {1, 2, 3}, accuracy<double>));
}

SCALAR_SOLVER_TEST(Misuse, NonFiniteInputLeavesXAlone) {
  // The fault is in the last column, and in an entry that A never reads. A zero b must not hide it either.
  Solver<T> solver(csr<T>(exec, from_rows({{2, 0}, {0, 0}})), options);
  for (const double fault : {not_a_number, -infinity}) {
    const Number entry = is_complex<T> ? Number(1, fault) : fault;
    const auto x = dense<T>(exec, {5, 6, 7, 8}, 2);
    EXPECT_ERROR(solver.solve(dense<T>(exec, {1, 0, 1, entry}, 2), x), InvalidArgument, "b ");
    EXPECT_TRUE(holds(x, {5, 6, 7, 8}));

    const auto guess = dense<T>(exec, {5, 6, 7, entry}, 2);
    const Numbers before = numbers_in(guess);
    EXPECT_ERROR(solver.solve(dense<T>(exec, {1, 0, 0, 0}, 2), guess), InvalidArgument, "guess");
    EXPECT_TRUE(same_bits(numbers_in(guess), before));
  }
}

SOLVER_TEST(Misuse, ASolverCannotBeUsedFromInsideItself) {
  const System<double> system(exec, diffusion(3));
  std::optional<Solver<double>> solver;
  bool reenter = true;
  options.progress = [&](const Progress& /*progress*/) {
    if (reenter) solver->solve(system.b, system.zeros());
    return true;
  };
  solver.emplace(system.A, options);
  EXPECT_ERROR(solver->solve(system.b, system.zeros()), InvalidArgument, "already at work");
  reenter = false;
  EXPECT_TRUE(converged(solver->solve(system.b, system.zeros())));

  const Solver<double> heir = std::move(*solver);
  EXPECT_ERROR(solver->refresh(), InvalidArgument, "moved from");
}

}  // namespace
}  // namespace krylith::test

// Looking at x while a solve is under way.

#include <stdexcept>
#include <vector>

#include "krylith/krylith.hpp"
#include "support/errors.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

template <class T>
std::vector<Dense<T>> iterates_of(const Operator<T>& A, const Dense<T>& b, const Dense<T>& x, SolveOptions options) {
  std::vector<Dense<T>> iterates;
  std::optional<Solver<T>> solver;
  options.batch = 1;
  options.progress = [&](const Progress& progress) {
    if (progress.iterations > 0) iterates.push_back(solver->current_x());
    return true;
  };
  solver.emplace(A, options).solve(b, x);
  return iterates;
}

SCALAR_SOLVER_TEST(Iterate, IsWhatASolveThatStoppedThereReturns, "cg", "bicgstab", "minres") {
  const System<T> system(exec, diffusion(7));
  for (const bool is_mixed : {false, true}) {
    options.mixed_precision = is_mixed;
    options.max_iterations = 4;
    const auto iterates = iterates_of<T>(system.A, system.b, system.zeros(), options);
    ASSERT_EQ(iterates.size(), 4U);
    for (int k = 1; k <= 4; ++k) {
      options.max_iterations = k;
      const auto x = system.zeros();
      kl::solve(system.A, system.b, x, options);
      EXPECT_TRUE(same_bits(numbers_in(iterates[k - 1]), numbers_in(x))) << k;
    }
  }
}

SOLVER_TEST(Iterate, OfGmresIsTheStartOfItsCycle, "gmres") {
  const System<double> system(exec, convection(7));
  options.restart = 3;
  const auto iterates = iterates_of<double>(system.A, system.b, system.zeros(), options);
  options.max_iterations = 3;
  const auto after_a_cycle = system.zeros();
  kl::solve(system.A, system.b, after_a_cycle, options);
  EXPECT_EQ(norm(iterates.at(1)), 0);
  EXPECT_TRUE(same_bits(numbers_in(iterates.at(4)), numbers_in(after_a_cycle)));
}

SOLVER_TEST(Iterate, KeepsAColumnThatIsDone, "cg") {
  const System<double> system(exec, diffusion(7));
  const auto b = Dense<double>::zeros(exec, 49, 2);
  const auto x = Dense<double>::zeros(exec, 49, 2);
  for (const int j : {0, 1}) copy(system.b, b.column(j));
  kl::solve(system.A, b.column(0), x.column(0), options);
  const Dense<double> last = iterates_of<double>(system.A, b, x, options).back();
  EXPECT_TRUE(same_bits(numbers_in(last), numbers_in(x)));
}

SOLVER_TEST(Iterate, KeepsTheAnswerOfAColumnThatOverflowed, "cg") {
  const auto A = csr<double>(exec, diagonal({1e-10, 1, 2, 3, 4, 5}));
  const auto b = dense<double>(exec, {1e300, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1}, 2);
  const auto x = Dense<double>::zeros(exec, 6, 2);
  options.preconditioner = "none";
  options.rtol = 0;  // so that the second column takes a further pass
  const Dense<double> last = iterates_of<double>(A, b, x, options).back();
  EXPECT_TRUE(holds(last.column(0), Numbers(6)));
}

EXECUTOR_TEST(Iterate, IsRefusedOutsideTheCallback) {
  const System<double> system(exec, diffusion(7));
  Solver<double> solver(system.A, {.progress = [](const Progress&) -> bool { throw std::logic_error("stop"); }});
  EXPECT_ERROR(solver.current_x(), InvalidArgument, "from the progress callback");
  EXPECT_THROW(solver.solve(system.b, system.zeros()), std::logic_error);
  EXPECT_ERROR(solver.current_x(), InvalidArgument, "from the progress callback");
}

}  // namespace
}  // namespace krylith::test

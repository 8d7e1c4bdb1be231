#include "solvers/methods/method.hpp"
#include "core/cpu/runner.hpp"
#include "docs/setting.hpp"
#include "solvers/driver/workspace.hpp"

namespace krylith::detail {
namespace {

#include "extending_1.inc"

/// One pass of the method, as the driver would run it.
Stop solve_by_mr(const OperatorImpl<double>& A, const OperatorImpl<double>& M, const Dense<double>& b,
                 Dense<double> x) {
  const MrMethod<double> method({}, whole_shape(A));
  const Workspace<double> memory(A, M, 1, method.vectors(), method.scalars(), false);
  const auto vector = [&](int slot) {
    return Dense<double>::view(A.executor(), memory.vectors().vector(0, slot), A.rows());
  };
  copy(b, vector(slot::r));
  fill(vector(slot::d), 0);

  cpu::Runner<double, MrMethod<double>::State> run({A, M, memory.vectors()}, 1);
  Control& state = run.states()[0];
  state = {.limit = 10'000, .target = 1e-8 * norm(b)};
  method.start(run);
  while (!state.stopped()) run.iterate(method, state.iterations, 1);
  copy(vector(slot::d), x);
  return state.stop;
}

}  // namespace
}  // namespace krylith::detail

namespace krylith::test {

TEST_F(Docs, AMethod) {
  for (const Operator<double>& M : {identity(A), Operator<double>(amg(A))}) {
    EXPECT_EQ(detail::solve_by_mr(detail::impl(A), detail::impl(M), b, x), detail::Stop::on_target) << M.name();
    EXPECT_LT(error(), solved) << M.name();
  }
}

}  // namespace krylith::test

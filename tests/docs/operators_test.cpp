#include "docs/setting.hpp"

namespace krylith::test {
namespace {

TEST_F(Docs, ASolverAsAPreconditioner) {
#include "operators_1.inc"
  EXPECT_EQ(result.solver(), "fgmres");
  EXPECT_LT(error(), solved);
}

TEST_F(Docs, TheDirectSolver) {
  testing::internal::CaptureStdout();
#include "direct_1.inc"
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "cholesky", testing::internal::GetCapturedStdout());
  EXPECT_LT(error(), solved);
}

TEST_F(Docs, AComposedPreconditioner) {
#include "operators_2.inc"
  EXPECT_LT(result.iterations(), Cg(A, D).solve(b, Dense<double>::zeros(exec, A.rows())).iterations());
  EXPECT_LT(error(), solved);
}

TEST_F(Docs, AnAdjointAndARefresh) {
  int updates = 0;
  const auto update_coefficients = [&] { ++updates; };
#include "operators_3.inc"
  least_squares.refresh();
  EXPECT_EQ(updates, 1);
  EXPECT_TRUE(least_squares.solve(b, x).converged());
  EXPECT_LT(error(), solved);
}

}  // namespace
}  // namespace krylith::test

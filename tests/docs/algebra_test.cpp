#include "docs/setting.hpp"

namespace krylith::test {
namespace {

TEST_F(DocsAlone, SchurComplement) {
  auto A = Csr<double>::from_triplets(exec, 2, 2, {{0, 0, 2}, {0, 1, 4}, {1, 0, 4}});
  const int n = 1;
#include "algebra_1.inc"
  EXPECT_THAT(S.values().to_vector(), testing::ElementsAre(8));
  A.values().data()[0] = 4;
  S.refresh();
  EXPECT_THAT(S.values().to_vector(), testing::ElementsAre(4));
}

TEST_F(Docs, Orderings) {
  const auto permuted_b = b.clone();
#include "algebra_2.inc"
  EXPECT_TRUE(Solver<double>(banded).solve(permuted_b, x).converged());
  EXPECT_LT(error(), solved);
}

}  // namespace
}  // namespace krylith::test

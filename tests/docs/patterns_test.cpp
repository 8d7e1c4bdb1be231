#include "docs/setting.hpp"
#include "krylith/semiring.hpp"

namespace krylith::test {
namespace {

TEST_F(DocsAlone, BlocksOfBits) {
  const int rows = 1;
  const int cols = 2;
  const int row_offsets[] = {0, 1};
  const int columns[] = {1};
#include "patterns_1.inc"
  EXPECT_THAT(x[1].words, testing::Each(0U));  // y was added to itself
  x[1].words[2] = 7;
  product.apply(x, y);
  EXPECT_THAT(y[0].words, testing::ElementsAre(0U, 0U, 7U, 0U));
}

TEST_F(DocsAlone, OwnOperations) {
  using Wide = std::complex<double>;
  using Best = int;
  struct Closer {
    int to;
    int operator()(int a, int b) const { return std::abs(a - to) <= std::abs(b - to) ? a : b; }
  };
  const int nobody = 1000;
  const int goal = 10;
  const auto A = Pattern<>::from_vectors(exec, 2, 2, {0, 2, 2}, {0, 1});
#include "patterns_2.inc"
  std::vector<Wide> total(2);
  sum.apply(std::vector<Wide>{{1, 2}, {3, 4}}, total);
  EXPECT_THAT(total, testing::ElementsAre(Wide(4, 6), Wide()));
  std::vector<Best> closest(2);
  best.apply(std::vector{3, 12}, closest);
  EXPECT_THAT(closest, testing::ElementsAre(12, nobody));
}

TEST_F(DocsAlone, Semirings) {
  const auto csr = Csr<double>::from_triplets(exec, 1, 2, {{0, 0, 1}, {0, 1, 5}});
  const auto csr_of_floats = Csr<float>::from_triplets(exec, 1, 2, {{0, 0, 1}, {0, 1, 5}});
  const auto A = pattern_of(csr);
  const auto values = Array<bool>::from_vector(exec, {false, true});
#include "patterns_3.inc"
  const auto times = []<class T>(const auto& product, std::vector<T> x) {
    auto y = Array<T>::uninitialized(Executor::cpu(), 1);
    product.apply(Array<T>::from_vector(Executor::cpu(), std::move(x)), y);
    return y.data()[0];
  };
  EXPECT_EQ(times(min_plus, std::vector{7.0, 2.0}), 7);
  EXPECT_EQ(times(max_times, std::vector{7.0F, 2.0F}), 10);
  EXPECT_FALSE(times(or_and, std::vector{true, false}));
}

}  // namespace
}  // namespace krylith::test

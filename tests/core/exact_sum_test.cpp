#include "core/numbers/exact_sum.hpp"

#include <gtest/gtest.h>

namespace krylith::detail {
namespace {

/// Adds `count` terms that share no digits to 1, and takes them away again.
double one_after_cancelling(int count) {
  ExactSum sum;
  sum.add_product(1, 1);
  for (const double sign : {1, -1}) {
    for (int k = 1; k <= count; ++k) sum.add_product(sign, std::ldexp(1.0, 56 * k));
  }
  return sum.magnitude();
}

TEST(ExactSum, KeepsATermBeneathManyLargerOnes) { EXPECT_EQ(one_after_cancelling(12), 1); }

TEST(ExactSum, OverstatesWhenItRunsOutOfRoom) { EXPECT_GT(one_after_cancelling(18), 1); }

TEST(ExactSum, KeepsWhatAProductRoundsOff) {
  ExactSum sum;
  sum.add_product(1 + 0x1p-30, 1 - 0x1p-30);
  sum.add_product(-1, 1);
  EXPECT_EQ(sum.magnitude(), 0x1p-60);
}

}  // namespace
}  // namespace krylith::detail

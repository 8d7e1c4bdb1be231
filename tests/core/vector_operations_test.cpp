#include <cmath>
#include <cstdint>

#include "krylith/dense.hpp"
#include "krylith/error.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/layouts.hpp"
#include "support/numbers.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

Number plain_dot(const Numbers& x, const Numbers& y) {
  Number sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += std::conj(x[i]) * y[i];
  return sum;
}

template <class T>
void check_every_operation(const Executor& exec, std::int64_t rows, std::int64_t cols, Strides x_strides,
                           Strides y_strides) {
  const Numbers xs = widen(narrow<T>(small_integers(rows * cols, 1)));
  const Numbers ys = widen(narrow<T>(small_integers(rows * cols, 2)));
  const T alpha = narrow<T>(Number(2, -3));
  Embedded<T> x(exec, xs, cols, x_strides);
  Embedded<T> y(exec, ys, cols, y_strides);

  EXPECT_EQ(Number(kl::dot(x.view(), y.view())), plain_dot(xs, ys));
  EXPECT_TRUE(match({kl::norm(y.view())}, {std::sqrt(plain_dot(ys, ys))}, 4 * epsilon<T>));
  kl::axpy(alpha, x.view(), y.view());
  EXPECT_TRUE(y.holds(combine(alpha, xs, 1, ys)));
  kl::copy(x.view(), y.view());
  EXPECT_TRUE(y.holds(xs));
  kl::scale(alpha, y.view());
  EXPECT_TRUE(y.holds(scaled(alpha, xs)));
  kl::fill(y.view(), alpha);
  EXPECT_TRUE(y.holds(Numbers(xs.size(), alpha)));
  EXPECT_TRUE(x.holds(xs));
}

SCALAR_TEST(VectorOperations, AreRightAtAnyLength) {
  for (const std::int64_t rows : {1, 7, 256, 4097, 40'001}) {
    SCOPED_TRACE(rows);
    check_every_operation<T>(exec, rows, 1, {}, {});
  }
}

EXECUTOR_TEST(VectorOperations, ReachEveryEntryOfALongVector) {
  constexpr std::int64_t rows = 1201L * 1201;
  const auto x = Dense<double>::filled(exec, rows, 1.);
  const auto y = x.clone();
  kl::scale(2, y);
  kl::axpy(3, x, y);
  EXPECT_EQ(kl::dot(x, y), 5 * rows);
  EXPECT_DOUBLE_EQ(kl::norm(y), 5 * 1201);
}

SCALAR_TEST(VectorOperations, AreRightBetweenAnyTwoLayouts) {
  for (const Layout& x : layouts(37, 3)) {
    for (const Layout& y : layouts(37, 3)) {
      SCOPED_TRACE(testing::Message() << x.name << " and " << y.name);
      check_every_operation<T>(exec, 37, 3, x.strides, y.strides);
    }
  }
}

EXECUTOR_TEST(VectorOperations, DotConjugatesItsFirstOperand) {
  const auto x = dense<Number>(exec, {Number(1, 2), Number(0, 1)});
  const auto y = dense<Number>(exec, {3, Number(1, 1)});
  EXPECT_EQ(kl::dot(x, y), Number(4, -7));
  EXPECT_EQ(kl::dot(y, x), Number(4, 7));
}

SCALAR_TEST(VectorOperations, NormSurvivesOverflowAndUnderflow) {
  const double huge = is_single<T> ? 0x1p120 : 0x1p1000;
  for (const double unit : {huge, 1 / huge}) {
    const Number four = is_complex<T> ? Number(0, -4 * unit) : -4 * unit;
    EXPECT_TRUE(match({kl::norm(dense<T>(exec, {3 * unit, 0, four}))}, {5 * unit}, 2 * epsilon<T>));
    EXPECT_TRUE(match({kl::norm(dense<T>(exec, {3 * unit, 0, four}, 3))}, {5 * unit}, 2 * epsilon<T>));
  }
  EXPECT_TRUE(match({kl::norm(dense<T>(exec, {1 / huge, 1, huge}))}, {huge}, 2 * epsilon<T>));
}

SCALAR_TEST(VectorOperations, NormDoesNotHideWhatIsNotFinite) {
  EXPECT_TRUE(std::isnan(kl::norm(dense<T>(exec, {0, not_a_number, 0}))));
  EXPECT_FALSE(std::isfinite(kl::norm(dense<T>(exec, {1, -infinity, 2}))));
}

EXECUTOR_TEST(VectorOperations, WorkInPlaceButRefuseAShiftedOverlap) {
  auto x = dense<double>(exec, {1, 2, 3});
  kl::axpy(2, x, x);
  kl::copy(x, x);
  const auto head = Dense<double>::view(exec, x.data(), 2);
  const auto tail = Dense<double>::view(exec, x.data() + 1, 2);
  EXPECT_ERROR(kl::copy(head, tail), InvalidArgument, "overlap");
  EXPECT_ERROR(kl::axpy(1, tail, head), InvalidArgument, "overlap");
  EXPECT_TRUE(holds(x, {3, 6, 9}));
}

SCALAR_TEST(VectorOperations, ReductionsRepeatToTheBit) {
  const Numbers xs = fractions(100'003, 1);
  const Numbers ys = fractions(100'003, 2);
  const auto reduce = [&](const Executor& on) {
    const auto x = dense<T>(on, xs);
    return Numbers{kl::dot(x, dense<T>(on, ys)), kl::norm(x)};
  };
  const Numbers first = reduce(exec);
  for (const Executor& twin : twins_of(exec)) EXPECT_TRUE(same_bits(reduce(twin), first));
}

EXECUTOR_TEST(VectorOperations, RefuseOperandsThatDoNotMatch) {
  const auto y = dense<double>(exec, {1, 2, 3, 4});
  const auto elsewhere = y.to(other_than(exec));
  const std::string where = "x is on " + other_than(exec).name() + " but y is on " + exec.name();
  EXPECT_ERROR(kl::copy(elsewhere, y), InvalidArgument, where);
  EXPECT_ERROR(kl::axpy(1, elsewhere, y), InvalidArgument, where);
  EXPECT_ERROR(kl::dot(elsewhere, y), InvalidArgument, where);

  const auto square = Dense<double>::zeros(exec, 2, 2);
  EXPECT_ERROR(kl::copy(square, y), InvalidArgument, "2 x 2");
  EXPECT_ERROR(kl::axpy(1, square, y), InvalidArgument, "2 x 2");
  EXPECT_ERROR(kl::dot(square, y), InvalidArgument, "4 x 1");
  EXPECT_TRUE(holds(y, {1, 2, 3, 4}));
}

}  // namespace
}  // namespace krylith::test

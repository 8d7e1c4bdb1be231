#include "krylith/operator.hpp"

#include <stdexcept>
#include <string>

#include "krylith/error.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/layouts.hpp"
#include "support/numbers.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

/// The 2 x 3 map that doubles the first two entries. It relies on being given one contiguous column.
template <class T>
Operator<T> double_two_of_three(const Executor& exec) {
  return {exec, 2, 3, [exec](const Dense<T>& x, Dense<T>& y) {
            kl::copy(Dense<T>::view(exec, x.data(), 2), Dense<T>::view(exec, y.data(), 2));
            kl::scale(2, y);
          }};
}

EXECUTOR_TEST(Callable, DescribesItself) {
  const auto A = double_two_of_three<double>(exec);
  EXPECT_EQ(A.rows(), 2);
  EXPECT_EQ(A.cols(), 3);
  EXPECT_EQ(A.name(), "callable");
  EXPECT_EQ(A.executor().name(), exec.name());
}

SCALAR_TEST(Callable, MultipliesAnyLayout) {
  const auto A = double_two_of_three<T>(exec);
  for (const Layout& from : layouts(3, 2)) {
    for (const Layout& to : layouts(2, 2)) {
      SCOPED_TRACE(testing::Message() << from.name << " to " << to.name);
      Embedded<T> x(exec, {1, 2, 3, 4, 5, 6}, 2, from.strides);
      Embedded<T> y(exec, Numbers(4, not_a_number), 2, to.strides);
      A.apply(x.view(), y.view());
      EXPECT_TRUE(y.holds({2, 4, 8, 10}));
      A.apply(3, x.view(), -1, y.view());
      EXPECT_TRUE(y.holds({4, 8, 16, 20}));
    }
  }
}

SCALAR_TEST(Callable, ZeroBetaDoesNotReadY) {
  const auto y = dense<T>(exec, {not_a_number, infinity});
  double_two_of_three<T>(exec).apply(3, dense<T>(exec, {1, 2, 3}), 0, y);
  EXPECT_TRUE(holds(y, {6, 12}));
}

EXECUTOR_TEST(Callable, WorksOnTheCallersOwnVectors) {
  const auto x = Dense<double>::zeros(exec, 2);
  const auto y = Dense<double>::zeros(exec, 2);
  int calls = 0;
  const Operator<double> A(exec, 2, 2, [&](const Dense<double>& in, Dense<double>& out) {
    ++calls;
    EXPECT_EQ(in.data(), x.data());
    EXPECT_EQ(out.data(), y.data());
  });
  A.apply(x, y);
  EXPECT_EQ(calls, 1);
}

EXECUTOR_TEST(Callable, ExceptionsReachTheCaller) {
  const Operator<double> A(exec, 1, 1, [](const Dense<double>&, Dense<double>&) { throw std::domain_error("mine"); });
  EXPECT_ERROR(A.apply(dense<double>(exec, {1}), dense<double>(exec, {1})), std::domain_error, "mine");
}

EXECUTOR_TEST(Callable, MustWriteIntoYAndNotRebindIt) {
  const Operator<double> A(exec, 1, 1, [](const Dense<double>& x, Dense<double>& y) { y = x.clone(); });
  EXPECT_ERROR(A.apply(dense<double>(exec, {1}), dense<double>(exec, {2})), InvalidArgument, "write into y");
}

EXECUTOR_TEST(Callable, NeedsAFunctionAndAShape) {
  const auto nothing = [](const Dense<double>&, Dense<double>&) {};
  EXPECT_ERROR(Operator<double>(exec, 2, 2, nullptr), InvalidArgument, "function");
  EXPECT_ERROR(Operator<double>(exec, -2, 2, nothing), InvalidArgument, "-2");
}

EXECUTOR_TEST(Operator, RefusesOperandsOnAnotherExecutor) {
  const auto A = double_two_of_three<double>(exec);
  const auto x = Dense<double>::zeros(exec, 3);
  const auto y = Dense<double>::zeros(exec, 2);
  const Executor other = other_than(exec);
  const std::string where = " is on " + other.name() + " but A is on " + exec.name();
  EXPECT_ERROR(A.apply(x.to(other), y), InvalidArgument, "x" + where + "; move it with x.to(A.executor())");
  EXPECT_ERROR(A.apply(1, x, 1, y.to(other)), InvalidArgument, "y" + where + "; move it with y.to(A.executor())");
}

EXECUTOR_TEST(Operator, RefusesShapesThatDoNotMatch) {
  const auto A = double_two_of_three<double>(exec);
  const auto zeros = [&](int rows, int cols) { return Dense<double>::zeros(exec, rows, cols); };
  EXPECT_ERROR(A.apply(zeros(7, 1), zeros(2, 1)), InvalidArgument, "7");
  EXPECT_ERROR(A.apply(zeros(3, 1), zeros(7, 1)), InvalidArgument, "7");
  EXPECT_ERROR(A.apply(zeros(3, 7), zeros(2, 1)), InvalidArgument, "7");
}

EXECUTOR_TEST(Operator, RefusesAReadOnlyOutput) {
  const auto y = dense<double>(exec, {8, 9});
  const auto A = double_two_of_three<double>(exec);
  EXPECT_ERROR(A.apply(Dense<double>::zeros(exec, 3), Dense<double>::view(exec, y.data(), 2)), InvalidArgument,
               "read-only");
  EXPECT_TRUE(holds(y, {8, 9}));
}

EXECUTOR_TEST(Operator, RefusesOverlapButNotNeighbours) {
  const auto A = double_two_of_three<double>(exec);
  auto array = dense<double>(exec, {1, 2, 3, 4, 5});
  const auto part = [&](int first, int rows, int stride) {
    return Dense<double>::view(exec, array.data() + first, rows, 1, Strides{.row = stride});
  };
  EXPECT_ERROR(A.apply(part(0, 3, 1), part(0, 2, 1)), InvalidArgument, "overlap");
  EXPECT_ERROR(A.apply(part(0, 3, 1), part(2, 2, 1)), InvalidArgument, "overlap");
  EXPECT_ERROR(A.apply(part(0, 3, 2), part(2, 2, 2)), InvalidArgument, "overlap");

  A.apply(part(0, 3, 1), part(3, 2, 1));
  EXPECT_TRUE(holds(array, {1, 2, 3, 2, 4}));
  // Two columns of a row-major block interleave, but share no entry.
  A.apply(part(0, 3, 2), part(1, 2, 2));
  EXPECT_TRUE(holds(array, {1, 2, 3, 6, 4}));
}

}  // namespace
}  // namespace krylith::test

#include <cstdint>
#include <utility>
#include <vector>

#include "krylith/array.hpp"
#include "krylith/dense.hpp"
#include "krylith/error.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/layouts.hpp"
#include "support/numbers.hpp"
#include "support/typed_test.hpp"

// By default AddressSanitizer ends the program where malloc would return null.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }

namespace krylith::test {
namespace {

EXECUTOR_TEST(Array, CopiesOnlyWhenAsked) {
  const auto array = Array<int>::from_vector(exec, {3, 1, 4});
  const auto view = Array<int>::view(exec, array.data(), 2);
  const auto copy = array.to(other_than(exec));
  EXPECT_EQ(view.data(), array.data());
  EXPECT_EQ(view.to_vector(), (std::vector{3, 1}));
  EXPECT_NE(copy.data(), array.data());
  EXPECT_EQ(copy.executor().name(), other_than(exec).name());
  EXPECT_EQ(copy.to(exec).to_vector(), (std::vector{3, 1, 4}));
}

TEST(Array, TakesOverAHostVector) {
  std::vector values{3, 1, 4};
  const int* data = values.data();
  EXPECT_EQ(Array<int>::from_vector(Executor::cpu(), std::move(values)).data(), data);
}

EXECUTOR_TEST(Array, ViewOfConstMemoryIsReadOnly) {
  const auto array = Array<int>::from_vector(exec, {3, 1, 4});
  auto view = Array<int>::view(exec, array.data(), 3);
  EXPECT_TRUE(view.read_only());
  EXPECT_ERROR(view.data(), InvalidArgument, "read-only");
  EXPECT_FALSE(view.to(exec).read_only());
}

EXECUTOR_TEST(Array, RefusesImpossibleSizesAndPointers) {
  auto bytes = Array<char>::uninitialized(exec, 32);
  EXPECT_ERROR(Array<int>::uninitialized(exec, -5), InvalidArgument, "-5");
  EXPECT_ERROR(Array<char>::view(exec, bytes.data(), -5), InvalidArgument, "-5");
  EXPECT_ERROR(Array<int>::view(exec, static_cast<int*>(nullptr), 3), InvalidArgument, "null");
  EXPECT_ERROR(Array<int>::view(exec, reinterpret_cast<int*>(bytes.data() + 1), 3), InvalidArgument, "align");
}

EXECUTOR_TEST(Array, HugeAllocationIsOutOfMemory) {
  EXPECT_ERROR(Array<double>::uninitialized(exec, 1LL << 50), OutOfMemory, exec.name());
  EXPECT_THROW(Array<double>::uninitialized(exec, 1LL << 61), OutOfMemory) << "the bytes wrap to 0";
  EXPECT_THROW(Dense<double>::zeros(exec, 1LL << 32, 1LL << 32), OutOfMemory) << "the entries wrap to 0";
  EXPECT_TRUE(holds(Dense<double>::filled(exec, 2, 5.), {5, 5})) << "the executor must still work";
}

TEST(Array, RefusesAHostPointerAsDeviceMemory) {
  SKIP_WITHOUT_GPU();
  std::vector<double> host(4);
  EXPECT_ERROR(Array<double>::view(Executor::cuda(), host.data(), 4), InvalidArgument, "host memory");
  EXPECT_ERROR(Dense<double>::view(Executor::cuda(), host.data(), 4), InvalidArgument, "host memory");
}

TEST(Array, RefusesADevicePointerAsHostMemory) {
  SKIP_WITHOUT_GPU();
  const auto device = Dense<double>::zeros(Executor::cuda(), 4);
  EXPECT_ERROR(Array<double>::view(Executor::cpu(), device.data(), 4), InvalidArgument, "cuda:0");
  EXPECT_ERROR(Dense<double>::view(Executor::reference(), device.data(), 4), InvalidArgument, "cuda:0");
}

SCALAR_TEST(Dense, StartsWithTheValuesAskedFor) {
  const T value = narrow<T>(Number(2, -1));
  EXPECT_TRUE(holds(Dense<T>::zeros(exec, 2, 3), Numbers(6, 0)));
  EXPECT_TRUE(holds(Dense<T>::filled(exec, 5, value), Numbers(5, value)));
  EXPECT_TRUE(holds(Dense<T>::filled(exec, 2, 3, value), Numbers(6, value)));
}

EXECUTOR_TEST(Dense, OwnStorageIsColumnMajor) {
  const auto x = Dense<double>::from_vector(exec, {1, 2, 3, 4, 5, 6}, 2);
  EXPECT_EQ(x.rows(), 3);
  EXPECT_EQ(x.cols(), 2);
  EXPECT_EQ(x.strides().row, 1);
  EXPECT_EQ(x.strides().col, 3);
  EXPECT_TRUE(holds(x.column(1), {4, 5, 6}));
}

EXECUTOR_TEST(Dense, ViewsFollowTheirStrides) {
  const auto array = dense<double>(exec, {0, 1, 2, 3, 4, 5, 6, 7});
  const auto row_major = Dense<double>::view(exec, array.data(), 3, 2, Strides{2, 1});
  EXPECT_EQ(row_major.data(), array.data());
  EXPECT_TRUE(holds(row_major, {0, 2, 4, 1, 3, 5}));
  EXPECT_TRUE(holds(row_major.column(1), {1, 3, 5}));
  EXPECT_TRUE(holds(Dense<double>::view(exec, array.data(), 3, 2), {0, 1, 2, 3, 4, 5}));
  EXPECT_TRUE(holds(Dense<double>::view(exec, array.data(), 3, 2, Strides{1, 5}), {0, 1, 2, 5, 6, 7}));
  EXPECT_TRUE(holds(Dense<double>::view(exec, array.data(), 3, 1, Strides{.row = 3}), {0, 3, 6}));
}

EXECUTOR_TEST(Dense, HandlesShareEntriesAndClonesDoNot) {
  const auto x = dense<double>(exec, {1, 2, 3, 4}, 2);
  const auto clone = x.clone();
  const auto moved = x.to(exec);
  kl::fill(x.column(1), 9);
  EXPECT_TRUE(holds(x, {1, 2, 9, 9}));
  EXPECT_TRUE(holds(clone, {1, 2, 3, 4}));
  EXPECT_TRUE(holds(moved, {1, 2, 3, 4}));
}

EXECUTOR_TEST(Dense, ColumnOutlivesItsBlock) {
  const auto column = dense<double>(exec, {1, 2, 3, 4}, 2).column(1);
  EXPECT_TRUE(holds(column, {3, 4}));
}

SCALAR_TEST(Dense, CopiesOfAnyLayoutAreColumnMajor) {
  const Numbers numbers = widen(narrow<T>(small_integers(15, 1)));
  for (const auto& [name, strides] : layouts(5, 3)) {
    SCOPED_TRACE(name);
    Embedded<T> x(exec, numbers, 3, strides);
    const auto away = x.view().to(other_than(exec));
    for (const auto& copy : {x.view().clone(), away, away.to(exec)}) {
      EXPECT_TRUE(holds(copy, numbers));
      EXPECT_TRUE(copy.strides().row == 1 && copy.strides().col == 5);
    }
  }
}

EXECUTOR_TEST(Dense, ViewOfConstMemoryIsReadOnly) {
  const auto owner = dense<double>(exec, {1, 2});
  auto view = Dense<double>::view(exec, owner.data(), 2);
  EXPECT_TRUE(view.read_only());
  EXPECT_TRUE(view.column(0).read_only());
  EXPECT_FALSE(view.clone().read_only());
  EXPECT_ERROR(view.data(), InvalidArgument, "read-only");
  EXPECT_ERROR(kl::fill(view, 0), InvalidArgument, "read-only");
  EXPECT_ERROR(kl::scale(2, view), InvalidArgument, "read-only");
  EXPECT_ERROR(kl::copy(owner.clone(), view), InvalidArgument, "read-only");
  EXPECT_ERROR(kl::axpy(2, owner.clone(), view), InvalidArgument, "read-only");
  EXPECT_TRUE(holds(owner, {1, 2}));
}

EXECUTOR_TEST(Dense, MayBeEmpty) {
  for (const auto& x : {Dense<double>::zeros(exec, 0), Dense<double>::zeros(exec, 3, 0), dense<double>(exec, {}),
                        Dense<double>::view(exec, static_cast<double*>(nullptr), 0)}) {
    kl::fill(x, 1);
    kl::scale(2, x);
    kl::axpy(2, x.clone(), x);
    EXPECT_EQ(kl::dot(x, x), 0);
    EXPECT_EQ(kl::norm(x), 0);
    EXPECT_TRUE(holds(x.to(other_than(exec)), {}));
  }
}

EXECUTOR_TEST(Dense, RefusesImpossibleShapes) {
  auto x = Dense<double>::zeros(exec, 3, 2);
  EXPECT_ERROR(Dense<double>::zeros(exec, -3), InvalidArgument, "-3");
  EXPECT_ERROR(Dense<double>::zeros(exec, -3, -2), InvalidArgument, "-2");
  EXPECT_ERROR(Dense<double>::from_vector(exec, {1, 2, 3, 4, 5}, 2), InvalidArgument, "5");
  EXPECT_ERROR(Dense<double>::from_vector(exec, {1, 2, 3}, 0), InvalidArgument, "3");
  EXPECT_ERROR(x.column(2), InvalidArgument, "column 2");
  EXPECT_ERROR(x.column(-1), InvalidArgument, "column -1");
  EXPECT_ERROR(Dense<double>::view(exec, x.data(), 3, 2, Strides{-1, 3}), InvalidArgument, "stride");
  EXPECT_ERROR(Dense<double>::view(exec, x.data(), 3, 2, Strides{1, 2}), InvalidArgument, "stride");
}

}  // namespace
}  // namespace krylith::test

#include "krylith/pattern.hpp"

#include "core/memory/allocation_count.hpp"
#include "krylith/error.hpp"
#include "krylith/gallery.hpp"
#include "shapes.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

template <class Offset, class Column>
bool has_arrays_of(const Pattern<Offset, Column>& A, const Shape& shape) {
  return A.rows() == shape.rows && A.cols() == shape.cols &&
         A.row_offsets().to_vector() == std::vector<Offset>(shape.offsets.begin(), shape.offsets.end()) &&
         A.columns().to_vector() == std::vector<Column>(shape.columns.begin(), shape.columns.end());
}

EXECUTOR_TEST(Pattern, ViewsWithoutACopy) {
  const auto offsets = Array<std::uint32_t>::from_vector(exec, {0, 2, 2, 3});
  const auto columns = Array<std::int32_t>::from_vector(exec, {3, 0, 1});
  const auto A = Pattern<std::uint32_t>::view(exec, 3, 4, offsets.data(), columns.data());
  EXPECT_EQ(A.row_offsets().data(), offsets.data());
  EXPECT_EQ(static_cast<const void*>(A.columns().data()), columns.data());
  EXPECT_EQ(A.nnz(), 3);
  EXPECT_EQ(A.bytes(), 28);
  EXPECT_TRUE(has_arrays_of(A.to(other_than(exec)), {"", 3, 4, {0, 2, 2, 3}, {3, 0, 1}}));
  EXPECT_EQ(A.to(other_than(exec)).executor(), other_than(exec));
}

EXECUTOR_TEST(Pattern, SharesTheIndicesOfACsr) {
  const auto A = gallery<float, std::int64_t>("rmat", 6, exec);
  EXPECT_EQ(pattern_of(A).columns().data(), A.columns().data());
  EXPECT_EQ(pattern_of(A).row_offsets().data(), A.row_offsets().data());
  EXPECT_EQ(gallery_pattern<std::int64_t>("rmat", 6, exec).row_offsets().to_vector(), A.row_offsets().to_vector());
  EXPECT_EQ(gallery_pattern("rmat", 6, exec).columns().to_vector(),
            gallery<float>("rmat", 6, exec).columns().to_vector());
}

EXECUTOR_TEST(Pattern, TransposesIntoSortedRows) {
  for (const Shape& shape : awkward_shapes()) {
    const Shape expected = transposed(shape);
    EXPECT_TRUE(has_arrays_of(transpose(shape.on(exec)), expected)) << shape.name;
    EXPECT_TRUE(has_arrays_of(transpose(shape.on<std::uint32_t>(exec)), expected)) << shape.name;
    EXPECT_TRUE(has_arrays_of(transpose(shape.on<std::int64_t, std::int64_t>(exec)), expected)) << shape.name;
  }
}

EXECUTOR_TEST(Pattern, TransposesInLittleMoreThanTheResult) {
  const auto A = with_lengths("", 10'000, std::vector<int>(10'000, 53)).on(exec);
  EXPECT_LE(detail::peak_bytes_of([&] { transpose(A); }), A.bytes() * 3 / 2);
}

template <class Offset, class Column>
void expect_refusals(const Executor& exec) {
  const auto view = [&](std::vector<Offset> offsets, std::vector<Column> columns) {
    const auto starts = Array<Offset>::from_vector(exec, std::move(offsets));
    const auto indices = Array<Column>::from_vector(exec, std::move(columns));
    Pattern<Offset, Column>::view(exec, starts.size() - 1, 3, starts.data(), indices.data());
  };
  EXPECT_ERROR(view({0, 1, 2}, {0, 3}), InvalidArgument, "columns[1] is 3, out of range for a matrix of 3 columns");
  EXPECT_ERROR(view({0, 1, 2}, {static_cast<Column>(-1), 0}), InvalidArgument, "columns[0] is");
  EXPECT_ERROR(view({0, 2, 1}, {0, 1}), InvalidArgument, "row_offsets must not decrease");
  EXPECT_ERROR(view({1, 2, 3}, {0, 1}), InvalidArgument, "row_offsets[0] is 1, but must be 0");
  EXPECT_ERROR(view({0, 1}, {}), InvalidArgument, "columns is null");
}

EXECUTOR_TEST(Pattern, RefusesWrongArrays) {
  expect_refusals<std::int32_t, std::int32_t>(exec);
  expect_refusals<std::uint32_t, std::uint32_t>(exec);
  expect_refusals<std::int64_t, std::int64_t>(exec);
  expect_refusals<std::uint64_t, std::uint64_t>(exec);

  EXPECT_ERROR(Pattern<>::from_vectors(exec, 2, 2, {0, 1}, {0}), InvalidArgument, "2 rows need 3");
  EXPECT_ERROR(Pattern<>::from_vectors(exec, 1, 2, {0, 1}, {0, 1}), InvalidArgument, "but there are 2 entries");
  EXPECT_ERROR(Pattern<>::from_vectors(exec, 0, -1, {0}, {}), InvalidArgument, "negative");
  EXPECT_ERROR(Pattern<std::int64_t>::from_vectors(exec, 0, 1LL << 31, {0}, {}), InvalidArgument, "too large");
  EXPECT_ERROR(Pattern<>::view(exec, 1, 1, nullptr, nullptr), InvalidArgument, "row_offsets is null");
  const auto offsets = Array<std::int32_t>::from_vector(exec, {0, -4});
  EXPECT_ERROR(Pattern<>::view(exec, 1, 1, offsets.data(), offsets.data()), InvalidArgument, "ends at -4");
  EXPECT_ERROR(
      Pattern<>::from_arrays(0, 1, offsets.slice(0, 1), Array<std::int32_t>::uninitialized(other_than(exec), 0)),
      InvalidArgument, "columns is on");
}

}  // namespace
}  // namespace krylith::test

#include <list>

#include "krylith/krylith.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/matrices.hpp"
#include "support/typed_test.hpp"

// The caller's arrays, in every form but zero-based CSR.

namespace krylith::test {
namespace {

/// Puts arrays in an executor's memory, and keeps them.
class Memory {
 public:
  explicit Memory(Executor exec) : exec_(std::move(exec)) {}

  int* indices(std::vector<int> list) {
    return indices_.emplace_back(Array<int>::from_vector(exec_, std::move(list))).data();
  }
  double* values(std::vector<double> list) {
    return values_.emplace_back(Array<double>::from_vector(exec_, std::move(list))).data();
  }

 private:
  Executor exec_;
  std::list<Array<int>> indices_;
  std::list<Array<double>> values_;
};

testing::AssertionResult is_sample(const Sparse<double>& A) {
  return same_arrays(canonical(arrays_of(to_csr(A))), from_rows({{1, 0, 2}, {0, 3, 4}}));
}

EXECUTOR_TEST(Input, OneBasedCsrSharesItsValues) {
  Memory memory(exec);
  const double* values = memory.values({1, 2, 3, 4});
  const auto view = [&](const std::vector<int>& offsets, const std::vector<int>& columns, IndexBase base) {
    return Csr<double>::view(exec, 2, 3, memory.indices(offsets), memory.indices(columns), values, base);
  };
  const auto A = view({1, 3, 5}, {1, 3, 2, 3}, IndexBase::one);
  EXPECT_TRUE(is_sample(A));
  EXPECT_EQ(A.values().data(), values);
  EXPECT_ERROR(view({1, 3, 5}, {1, 3, 2, 3}, IndexBase::zero), InvalidArgument, "IndexBase::one");
  EXPECT_ERROR(view({0, 2, 4}, {0, 2, 1, 2}, IndexBase::one), InvalidArgument, "row_offsets[0] is 0, but must be 1");
  EXPECT_ERROR(view({1, 3, 5}, {1, 0, 2, 3}, IndexBase::one), InvalidArgument, "columns[1] is 0");
  EXPECT_ERROR(view({1, 3, 5}, {1, 3, 4, 3}, IndexBase::one), InvalidArgument, "columns[2] is 4");
}

EXECUTOR_TEST(Input, Csc) {
  Memory memory(exec);
  const auto from = [&](const std::vector<int>& offsets, const std::vector<int>& rows, IndexBase base) {
    return Csr<double>::from_csc(exec, 2, 3, memory.indices(offsets), memory.indices(rows), memory.values({1, 3, 4, 2}),
                                 base);
  };
  EXPECT_TRUE(is_sample(from({0, 1, 2, 4}, {0, 1, 1, 0}, IndexBase::zero)));
  EXPECT_TRUE(is_sample(from({1, 2, 3, 5}, {1, 2, 2, 1}, IndexBase::one)));
  EXPECT_ERROR(from({0, 2, 1, 4}, {0, 1, 1, 0}, IndexBase::zero), InvalidArgument, "column_offsets must not decrease");
  EXPECT_ERROR(from({0, 1, 2, 4}, {0, 1, 2, 0}, IndexBase::zero), InvalidArgument,
               "row_indices[2] is 2, out of range for a matrix of 2 rows");
}

EXECUTOR_TEST(Input, CooInAnyOrder) {
  Memory memory(exec);
  const int* rows = memory.indices({1, 0, 1, 0, 1});
  const double* values = memory.values({1, 2, 3, 1, 3});
  const auto A = Coo<double>::view(exec, 2, 3, 5, rows, memory.indices({2, 2, 1, 0, 2}), values);
  EXPECT_TRUE(is_sample(A));
  EXPECT_FALSE(A.sorted_by_row());
  EXPECT_EQ(A.row_indices().data(), rows);
  EXPECT_EQ(A.values().data(), values);
  EXPECT_TRUE(is_sample(Coo<double>::view(exec, 2, 3, 5, memory.indices({2, 1, 2, 1, 2}),
                                          memory.indices({3, 3, 2, 1, 3}), values, IndexBase::one)));
}

EXECUTOR_TEST(Input, RefusesWrongCoo) {
  Memory memory(exec);
  EXPECT_ERROR(Coo<double>::from_vectors(exec, 2, 3, {0, 2}, {0, 0}, {1, 1}), InvalidArgument, "row_indices[1] is 2");
  EXPECT_ERROR(Coo<double>::from_vectors(exec, 2, 3, {0, 1}, {-1, 0}, {1, 1}), InvalidArgument, "columns[0] is -1");
  EXPECT_ERROR(Coo<double>::from_vectors(exec, 2, 3, {0}, {0, 0}, {1, 1}), InvalidArgument, "row_indices has 1");
  EXPECT_ERROR(Coo<double>::from_vectors(exec, -2, 3, {}, {}, {}), InvalidArgument, "negative");
  EXPECT_ERROR(
      Coo<double>::view(exec, 2, 3, 1, memory.indices({0}), memory.indices({1}), memory.values({1}), IndexBase::one),
      InvalidArgument, "row_indices[0] is 0");
  const auto A = Coo<double>::from_vectors(exec, 1, 1, {0}, {0}, {1});
  EXPECT_ERROR(Coo<double>::from_arrays(1, 1, A.row_indices().to(other_than(exec)), A.columns(), A.values()),
               InvalidArgument, "row_indices is on");
}

EXECUTOR_TEST(Input, BsrWithBlocksInAnyOrder) {
  Memory memory(exec);
  const double* values = memory.values({2, 4, not_a_number, not_a_number, 1, 0, 0, 3});
  const auto A = Bsr<double>::view(exec, 2, 3, memory.indices({1, 3}), memory.indices({2, 1}), values,
                                   {.block_size = 2, .order = BlockOrder::column_major}, IndexBase::one);
  EXPECT_EQ(A.values().data(), values);
  EXPECT_EQ(A.nnz(), 6);
  EXPECT_EQ(to_csr(A).nnz(), 6);
  const auto y = Dense<double>::zeros(exec, 2);
  A.apply(dense<double>(exec, {1, 10, 100}), y);
  EXPECT_TRUE(holds(y, {201, 430}));
}

EXECUTOR_TEST(Input, RefusesWrongBsr) {
  const auto from = [&](std::vector<int> offsets, std::vector<int> columns, int values, int block) {
    Bsr<double>::from_arrays(3, 3, Array<int>::from_vector(exec, std::move(offsets)),
                             Array<int>::from_vector(exec, std::move(columns)),
                             Array<double>::uninitialized(exec, values), {.block_size = block});
  };
  EXPECT_ERROR(from({0, 1, 1}, {0}, 4, 0), InvalidArgument, "block_size is 0");
  EXPECT_ERROR(from({0, 1}, {0}, 4, 2), InvalidArgument, "block_offsets has 2 elements, but 2 block rows need 3");
  EXPECT_ERROR(from({0, 1, 1}, {2}, 4, 2), InvalidArgument,
               "block_columns[0] is 2, out of range for a matrix of 2 block columns");
  EXPECT_ERROR(from({0, 1, 1}, {0}, 3, 2), InvalidArgument, "values has 3 elements");
}

}  // namespace
}  // namespace krylith::test

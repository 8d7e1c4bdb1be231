#include "krylith/csr.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "krylith/error.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/matrices.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

/// Three arrays that the caller owns.
struct CallersArrays {
  Executor exec;
  Array<int> row_offsets;
  Array<int> columns;
  Dense<double> values;

  CallersArrays(const Executor& on, std::vector<int> offsets, std::vector<int> indices)
      : exec(on),
        row_offsets(Array<int>::from_vector(on, std::move(offsets))),
        columns(Array<int>::from_vector(on, std::move(indices))),
        values(Dense<double>::filled(on, columns.size(), 1.)) {}

  Csr<double> view(std::int64_t cols, Validate validate = Validate::yes) {
    return Csr<double>::view(exec, row_offsets.size() - 1, cols, row_offsets.data(), columns.data(), values.data(),
                             IndexBase::zero, validate);
  }
};

template <class T, class I>
void check_triplets(const Executor& exec) {
  const auto A = Csr<T, I>::from_triplets(exec, 4, 3, {{2, 2, 7}, {0, 0, 1}, {1, 1, 5}, {2, 0, 0}, {0, 0, 2}});
  EXPECT_TRUE(A.rows() == 4 && A.cols() == 3 && A.nnz() == 4);
  EXPECT_EQ(A.row_offsets().to_vector(), (std::vector<I>{0, 1, 2, 4, 4}));
  EXPECT_EQ(A.columns().to_vector(), (std::vector<I>{0, 1, 0, 2}));
  EXPECT_TRUE(match(widen(A.values().to_vector()), {3, 5, 0, 7}));
}

TEST(Csr, AddsUpRepeatedTripletsInTheirOrderInRowsOfAnyLengthOnAnyThreads) {
  constexpr std::int64_t n = 700;
  std::vector<Triplet<double>> triplets;
  std::vector<std::map<std::int64_t, double>> rows(n);
  for (std::int64_t k = 0; k < 400'000; ++k) {
    const std::int64_t row = k * 7919 % n;
    const std::int64_t col = k * k % 100'003 % (row + 1);
    triplets.push_back({row, col, 1 / static_cast<double>(k + 1)});
    rows[row][col] += triplets.back().value;
  }
  Matrix expected{.cols = n};
  for (const auto& row : rows) {
    for (const auto& [col, value] : row) expected.add(col, value);
    expected.end_row();
  }
  for (const int threads : {1, 3}) {
    EXPECT_TRUE(same_arrays(arrays_of(Csr<double>::from_triplets(Executor::cpu(threads), n, n, triplets)), expected));
  }
}

SCALAR_TEST(Csr, SortsTripletsAndAddsUpRepeats) {
  check_triplets<T, std::int32_t>(exec);
  check_triplets<T, std::int64_t>(exec);
}

EXECUTOR_TEST(Csr, AssemblesManyBandsOfRows) {
  // Each of 1000 rows but the last gets each of 40 columns twice, from right to left, and the first a third time.
  std::vector<Triplet<double>> triplets;
  triplets.reserve(std::size_t{999} * 81);
  for (int k = 0; k < 999 * 81; ++k)
    triplets.push_back({k * 7 % 999, k < 999 * 80 ? 39 - k / 999 % 40 : 0, k * 7 % 999 * 1.0});
  const auto A = Csr<double>::from_triplets(exec, 1000, 40, triplets);
  Matrix expected{40};
  for (int k = 0; k < 999 * 40; ++k) {
    const int row = k / 40;
    expected.columns.push_back(k % 40);
    expected.values.emplace_back(row * (k % 40 == 0 ? 3 : 2));
  }
  for (int row = 1; row <= 1000; ++row) expected.row_offsets.push_back(std::int64_t{40} * std::min(row, 999));
  EXPECT_TRUE(same_arrays(arrays_of(A), expected));
}

EXECUTOR_TEST(Csr, RefusesTripletsOutOfRange) {
  const auto with_entry = [&](int row, int col) { Csr<double>::from_triplets(exec, 7, 9, {{0, 0, 1}, {row, col, 1}}); };
  EXPECT_ERROR(with_entry(7, 0), InvalidArgument, "(7, 0)");
  EXPECT_ERROR(with_entry(0, 9), InvalidArgument, "(0, 9)");
  EXPECT_ERROR(with_entry(-1, 0), InvalidArgument, "(-1, 0)");
  EXPECT_ERROR(with_entry(0, -1), InvalidArgument, "(0, -1)");
  EXPECT_ERROR(Csr<double>::from_triplets(exec, -4, 2, {}), InvalidArgument, "-4");
}

EXECUTOR_TEST(Csr, SizesBeyond32BitsNeedTheWideIndex) {
  constexpr std::int64_t cols = 5'000'000'000;
  const std::vector<Triplet<double>> entry{{0, cols - 1, 1}};
  EXPECT_ERROR(Csr<double>::from_triplets(exec, 1, cols, entry), InvalidArgument, "int64_t");
  const auto A = Csr<double, std::int64_t>::from_triplets(exec, 1, cols, entry);
  EXPECT_EQ(A.cols(), cols);
  EXPECT_EQ(A.columns().to_vector(), std::vector{cols - 1});
}

EXECUTOR_TEST(Csr, ViewsTheCallersArrays) {
  CallersArrays arrays(exec, {0, 2, 3}, {2, 0, 1});
  for (const auto& A : {arrays.view(3), arrays.view(3, Validate::no), arrays.view(3).with_kernel(Kernel::merge)}) {
    EXPECT_EQ(A.name(), "csr");
    EXPECT_EQ(A.nnz(), 3);
    EXPECT_EQ(A.row_offsets().data(), arrays.row_offsets.data());
    EXPECT_EQ(A.columns().data(), arrays.columns.data());
    EXPECT_EQ(A.values().data(), arrays.values.data());
    const auto y = Dense<double>::zeros(exec, 2);
    A.apply(dense<double>(exec, {1, 2, 4}), y);
    EXPECT_TRUE(holds(y, {5, 2}));
  }
  EXPECT_EQ(arrays.columns.to_vector(), (std::vector{2, 0, 1})) << "the caller's columns must not be sorted";
}

EXECUTOR_TEST(Csr, ViewOfConstValuesIsReadOnly) {
  const CallersArrays arrays(exec, {0, 1}, {0});
  auto A = Csr<double>::view(exec, 1, 1, arrays.row_offsets.data(), arrays.columns.data(), arrays.values.data());
  EXPECT_ERROR(A.values().data(), InvalidArgument, "read-only");
}

EXECUTOR_TEST(Csr, RefusesAViewWithWrongIndices) {
  EXPECT_ERROR(CallersArrays(exec, {1, 2, 3}, {1, 2, 1}).view(3), InvalidArgument, "row_offsets[0] is 1");
  EXPECT_ERROR(CallersArrays(exec, {0, 3, 2, 3}, {0, 1, 2}).view(3), InvalidArgument, "row_offsets[2] is 2");
  EXPECT_ERROR(CallersArrays(exec, {0, 1, -1}, {0}).view(3), InvalidArgument, "-1");
  EXPECT_ERROR(CallersArrays(exec, {0, 1'000'000, 2}, {0, 1}).view(3), InvalidArgument, "1000000");
  EXPECT_ERROR(CallersArrays(exec, {0, 1, 3}, {0, 1, 3}).view(3), InvalidArgument, "columns[2] is 3");
  EXPECT_ERROR(CallersArrays(exec, {0, 1, 3}, {0, -1, 2}).view(3), InvalidArgument, "columns[1] is -1");
}

EXECUTOR_TEST(Csr, NamesTheFirstWrongColumnOfMany) {
  Matrix matrix = diffusion(100);
  matrix.columns[30'000] = matrix.columns[45'000] = matrix.columns.back() = matrix.cols;
  EXPECT_ERROR(csr<double>(exec, matrix), InvalidArgument, "columns[30000] is 10000");
}

EXECUTOR_TEST(Csr, RefusesArraysThatDoNotMatch) {
  using Matrix = Csr<double>;
  EXPECT_ERROR(Matrix::from_vectors(exec, 2, 2, {0, 1}, {0}, {1}), InvalidArgument, "row_offsets");
  EXPECT_ERROR(Matrix::from_vectors(exec, 0, 0, {}, {}, {}), InvalidArgument, "row_offsets");
  EXPECT_ERROR(Matrix::from_vectors(exec, 1, 2, {0, 2}, {0}, {1}), InvalidArgument, "row_offsets");
  EXPECT_ERROR(Matrix::from_vectors(exec, 1, 2, {0, 2}, {0, 1}, {1}), InvalidArgument, "values");

  const auto A = csr<double>(exec, small_symmetric());
  const Executor other = other_than(exec);
  EXPECT_ERROR(Matrix::from_arrays(3, 3, A.row_offsets(), A.columns().to(other), A.values()), InvalidArgument,
               "is on " + other.name());
  EXPECT_ERROR(Matrix::view(exec, 3, 3, nullptr, A.columns().data(), A.values().data()), InvalidArgument, "null");
  EXPECT_ERROR(Matrix::view(exec, 3, 3, A.row_offsets().data(), nullptr, A.values().data()), InvalidArgument, "null");
}

TEST(Csr, NamesTheArrayThatIsInTheWrongMemory) {
  SKIP_WITHOUT_GPU();
  const auto host = csr<double>(Executor::cpu(), small_symmetric());
  const auto gpu = host.to(Executor::cuda());
  const auto view = [](const Executor& exec, const auto& offsets, const auto& columns, const auto& values) {
    Csr<double>::view(exec, 3, 3, offsets.row_offsets().data(), columns.columns().data(), values.values().data());
  };
  EXPECT_ERROR(view(gpu.executor(), host, gpu, gpu), InvalidArgument, "row_offsets");
  EXPECT_ERROR(view(gpu.executor(), gpu, host, gpu), InvalidArgument, "columns");
  EXPECT_ERROR(view(gpu.executor(), gpu, gpu, host), InvalidArgument, "values");
  EXPECT_ERROR(view(host.executor(), gpu, gpu, gpu), InvalidArgument, "cuda:0");
}

EXECUTOR_TEST(Csr, ChangesExecutorOnlyByACopy) {
  const auto original = csr<double>(other_than(exec), small_nonsymmetric());
  const auto A = original.to(exec);
  const auto x = dense<double>(exec, {1, 2, 3});
  const auto y = Dense<double>::zeros(exec, 3);
  A.apply(x, y);
  EXPECT_TRUE(holds(y, {6, 15, 24}));
  EXPECT_NE(A.values().data(), original.values().data());
  EXPECT_ERROR(original.apply(x, y), InvalidArgument, "move it with x.to(A.executor())");
  EXPECT_ERROR(A.apply(x, x), InvalidArgument, "overlap");
}

TEST(Kernel, NamesAreListedInOrder) {
  std::string names;
  for (const Kernel kernel : kernels()) names.append(to_string(kernel)).append(" ");
  EXPECT_EQ(names, "auto scalar vector merge cusparse ");
}

EXECUTOR_TEST(Kernel, IsTheOneAskedFor) {
  const auto A = csr<double>(exec, diffusion(4));
  const Kernel chosen = A.kernel();
  EXPECT_NE(chosen, Kernel::automatic);
  for (const Kernel kernel : {Kernel::scalar, Kernel::vector, Kernel::merge}) {
    EXPECT_EQ(A.with_kernel(kernel).kernel(), kernel);
    EXPECT_EQ(A.with_kernel(kernel).with_kernel(Kernel::automatic).kernel(), chosen);
    EXPECT_EQ(A.kernel(), chosen);
  }
}

EXECUTOR_TEST(Kernel, CusparseNeedsAGpu) {
  const auto A = csr<double>(exec, small_symmetric());
  if (exec.is_gpu()) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "cusparse", A.with_kernel(Kernel::cusparse).describe());
    EXPECT_NE(A.with_kernel(Kernel::cusparse).to(Executor::cpu()).kernel(), Kernel::cusparse);
  } else {
    EXPECT_ERROR(A.with_kernel(Kernel::cusparse), InvalidArgument, "GPU");
  }
}

EXECUTOR_TEST(Kernel, RefusesImpossibleLanes) {
  const auto A = csr<double>(exec, small_symmetric());
  for (const int lanes : {-2, 1, 3, 64}) {
    EXPECT_ERROR(A.with_kernel(Kernel::vector, {.lanes = lanes}), InvalidArgument, "lanes");
  }
}

TEST(Kernel, GpuChoosesMergeForAPowerLawOnly) {
  SKIP_WITHOUT_GPU();
  const auto uneven = csr<double>(Executor::cuda(), power_law(50'000));
  EXPECT_EQ(uneven.kernel(), Kernel::merge);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "merge", uneven.describe());
  EXPECT_NE(csr<double>(Executor::cuda(), diffusion(220)).kernel(), Kernel::merge);
}

}  // namespace
}  // namespace krylith::test

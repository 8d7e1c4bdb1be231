#include <cstdlib>
#include <vector>

#include "krylith/csr.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

// Every row differs from its neighbours, and the sums are small whole numbers, so any order of additions is exact.
constexpr std::int64_t rows = (1 << 21) + 1000;
constexpr std::int64_t row_length = 1024;
constexpr std::int64_t cols = 100'003;

constexpr std::int64_t column_of(std::int64_t k) { return k % cols; }
constexpr float value_of(std::int64_t k) { return static_cast<float>(k % 7 - 2); }
constexpr float x_at(std::int64_t j) { return static_cast<float>(j % 5 + 1); }

template <class T, class Function>
std::vector<T> table(std::int64_t size, Function function) {
  std::vector<T> entries(size);
  for (std::int64_t k = 0; k < size; ++k) entries[k] = function(k);
  return entries;
}

TEST(Huge, ProductWithMoreEntriesThan32BitsCount) {
  if (std::getenv("KRYLITH_HUGE_TESTS") == nullptr) GTEST_SKIP() << "it needs 26 GB; set KRYLITH_HUGE_TESTS";
  const Executor exec = Executor::best();
  const auto A = Csr<float, std::int64_t>::from_vectors(
      exec, rows, cols, table<std::int64_t>(rows + 1, [](std::int64_t i) { return i * row_length; }),
      table<std::int64_t>(rows * row_length, column_of), table<float>(rows * row_length, value_of));
  ASSERT_GT(A.nnz(), std::int64_t{1} << 31);
  const auto expected = table<float>(rows, [](std::int64_t i) {
    float sum = 0;
    for (std::int64_t k = i * row_length; k < (i + 1) * row_length; ++k) sum += value_of(k) * x_at(column_of(k));
    return sum;
  });

  const auto x =
      Dense<float>::from_vector(exec, table<float>(2 * cols, [](std::int64_t k) { return x_at(k % cols); }), 2);
  for (const Kernel kernel : kernels()) {
    if (kernel == Kernel::cusparse && !exec.is_gpu()) continue;
    const auto y = Dense<float>::zeros(exec, rows);
    A.with_kernel(kernel).apply(x.column(0), y);
    EXPECT_TRUE(y.to_vector() == expected) << to_string(kernel);
  }
  for (const Kernel kernel : {Kernel::vector, Kernel::merge}) {
    const auto y = Dense<float>::zeros(exec, rows, 2);
    A.with_kernel(kernel).apply(x, y);
    EXPECT_TRUE(y.column(1).to_vector() == expected) << "two columns, " << to_string(kernel);
  }
}

}  // namespace
}  // namespace krylith::test

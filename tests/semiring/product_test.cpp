#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "core/memory/allocation_count.hpp"
#include "krylith/error.hpp"
#include "shapes.hpp"
#include "subjects.hpp"
#include "support/errors.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

using Bytes = std::vector<std::byte>;

Bytes elements(const Subject& subject, std::int64_t count, std::uint64_t first_seed) {
  Bytes all(count * subject.size);
  for (std::int64_t i = 0; i < count; ++i) subject.make_element(first_seed + i, &all[i * subject.size]);
  return all;
}

/// Operands, and the answer of a plain loop. y has a few elements too many, which must stay as they are.
struct Trial {
  Trial(const Subject& subject, const Shape& shape, Way its_way) : way(its_way) {
    const bool transposes = way == Way::apply_transposed || way == Way::apply_transposed_add;
    x_size = transposes ? shape.rows : shape.cols;
    y_size = transposes ? shape.cols : shape.rows;
    x = elements(subject, x_size, 0);
    expected = y = elements(subject, y_size + 4, 1 << 26);
    if (way == Way::apply || way == Way::apply_transposed) {
      for (std::int64_t i = 0; i < y_size; ++i)
        std::memcpy(&expected[i * subject.size], subject.identity.data(), subject.size);
    }
    for (std::int64_t row = 0; row < shape.rows; ++row) {
      for (std::int64_t k = shape.offsets[row]; k < shape.offsets[row + 1]; ++k) {
        const std::int64_t i = transposes ? shape.columns[k] : row;
        const std::int64_t j = transposes ? row : shape.columns[k];
        subject.accumulate(&expected[i * subject.size], k, &x[j * subject.size]);
      }
    }
  }

  bool passes(const ErasedProduct& product, const Executor& exec, int times = 1) const {
    const auto copy = [&](const Bytes& bytes) {
      return Array<std::byte>::view(Executor::cpu(), bytes.data(), std::ssize(bytes)).to(exec);
    };
    const Array<std::byte> input = copy(x);
    Array<std::byte> output = copy(y);
    for (int i = 0; i < times; ++i) product.run(way, input.data(), x_size, output.data(), y_size);
    return std::memcmp(output.to_vector().data(), expected.data(), expected.size()) == 0;
  }

  Way way;
  std::int64_t x_size;
  std::int64_t y_size;
  Bytes x;
  Bytes y;
  Bytes expected;
};

void expect_exact(const Subject& subject, const Shape& shape, const SomePattern& A, const Executor& exec,
                  std::initializer_list<Way> ways) {
  const ErasedProduct view = subject.make_product(A);
  const ErasedProduct packed = view.packed();
  for (const Way way : ways) {
    SCOPED_TRACE(subject.name + " on " + shape.name + ", way " + std::to_string(static_cast<int>(way)));
    const Trial trial(subject, shape, way);
    EXPECT_TRUE(trial.passes(view, exec));
    EXPECT_TRUE(trial.passes(packed, exec));
  }
}

EXECUTOR_TEST(PatternProduct, IsExactForEveryElement) {
  for (const Subject& subject : subjects()) {
    for (const Shape& shape : awkward_shapes()) {
      expect_exact(subject, shape, shape.on(exec), exec, {Way::apply, Way::apply_add});
    }
  }
}

EXECUTOR_TEST(PatternProduct, TransposesExactlyWithIntegerWords) {
  for (const Subject& subject : subjects()) {
    if (!subject.transposes) continue;
    for (const Shape& shape : awkward_shapes()) {
      expect_exact(subject, shape, shape.on(exec), exec, {Way::apply_transposed, Way::apply_transposed_add});
    }
  }
}

EXECUTOR_TEST(PatternProduct, TakesEveryIndexType) {
  const Subject subject = subjects().front();
  for (const Shape& shape : awkward_shapes()) {
    for (const SomePattern& A : {SomePattern(shape.on<std::uint32_t>(exec)), SomePattern(shape.on<std::int64_t>(exec)),
                                 SomePattern(shape.on<std::uint64_t, std::uint64_t>(exec))}) {
      expect_exact(subject, shape, A, exec, {Way::apply, Way::apply_transposed});
    }
  }
}

EXECUTOR_TEST(PatternProduct, TakesARowOfAMillionEntries) {
  const Shape shape = with_lengths("a long row", 5003, {10, 1'100'000, 0, 10});
  expect_exact(subjects().front(), shape, shape.on(exec), exec, {Way::apply_add});
}

EXECUTOR_TEST(PatternProduct, TakesSeveralWaves) {
  std::vector<int> lengths(exec.is_gpu() ? 6'000'000 : 60'000);
  for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] = i % 997 == 0 ? 200 : static_cast<int>(i % 3);
  const Shape shape = with_lengths("many rows", 100'003, lengths);
  expect_exact(subjects().front(), shape, shape.on(exec), exec, {Way::apply, Way::apply_transposed});
}

TEST(Huge, PatternWithMoreEntriesThanSigned32BitsCount) {
  if (std::getenv("KRYLITH_HUGE_TESTS") == nullptr) GTEST_SKIP() << "it needs 19 GB; set KRYLITH_HUGE_TESTS";
  constexpr std::uint32_t rows = (1U << 21) + 1000;
  constexpr std::uint32_t row_length = 1024;
  constexpr std::uint32_t cols = 100'003;
  std::vector<std::uint64_t> x(cols);
  for (std::uint64_t j = 0; j < cols; ++j) x[j] = j * j * 0x9e3779b97f4a7c15U;
  std::vector<std::uint32_t> offsets(rows + 1);
  std::vector<std::uint32_t> columns(std::size_t{rows} * row_length);
  std::vector<std::uint64_t> expected(rows);
  for (std::uint32_t k = 0; k < columns.size(); ++k) {
    offsets[k / row_length + 1] = k + 1;
    columns[k] = k % cols;
    expected[k / row_length] ^= x[k % cols];
  }

  const Executor exec = Executor::best();
  const auto input = Array<std::uint64_t>::from_vector(exec, x);
  const auto is_right = [&](const ErasedProduct& product) {
    auto y = Array<std::uint64_t>::from_vector(exec, std::vector<std::uint64_t>(rows));
    product.run(Way::apply, input.data(), cols, y.data(), rows);
    return y.to_vector() == expected;
  };
  const auto A = Pattern<std::uint32_t>::from_vectors(exec, rows, cols, std::move(offsets), std::move(columns));
  const ErasedProduct view = subjects().front().make_product(A);
  EXPECT_TRUE(is_right(view));
  EXPECT_TRUE(is_right(view.packed()));
}

EXECUTOR_TEST(PatternProduct, KeepsWithinItsMemory) {
  std::vector<int> uneven(20'000);
  for (int i = 0; i < std::ssize(uneven); ++i) uneven[i] = 20'000 / (i + 1) + i % 7;
  std::vector<int> sparse(64'000, 1);
  for (int i = 0; i < std::ssize(sparse); i += 16'000) sparse[i] = 500;
  for (const Shape& shape :
       {with_lengths("sparse", 50'000, sparse), with_lengths("even", 50'000, std::vector<int>(5'000, 53)),
        with_lengths("uneven", 50'000, uneven)}) {
    const Pattern<> A = shape.on(exec);
    for (const Subject& subject : subjects()) {
      if (subject.name != "xor_8" && subject.size != 128) continue;
      SCOPED_TRACE(subject.name + " on " + shape.name);
      const std::int64_t peak = detail::peak_bytes_of([&] { subject.make_product(A); });
      const ErasedProduct view = subject.make_product(A);
      EXPECT_LE(view.bytes, peak);
      EXPECT_LE(peak, A.bytes() / 10);
      EXPECT_GE(view.packed().bytes, 4 * A.nnz());
      EXPECT_LE(view.packed().bytes, A.bytes() * 13 / 10);
    }
  }
}

EXECUTOR_TEST(PatternProduct, AllocatesNoArrayToMultiply) {
  const Shape& shape = awkward_shapes().back();
  const ErasedProduct view = subjects().front().make_product(shape.on(exec));
  auto x = Array<std::uint64_t>::from_vector(exec, std::vector<std::uint64_t>(shape.cols));
  auto y = Array<std::uint64_t>::uninitialized(exec, shape.rows);
  for (const ErasedProduct& product : {view, view.packed()}) {
    const std::int64_t before = detail::allocation_count().calls;
    product.run(Way::apply, x.data(), shape.cols, y.data(), shape.rows);
    product.run(Way::apply_transposed, y.data(), shape.rows, x.data(), shape.cols);
    EXPECT_EQ(detail::allocation_count().calls, before);
  }
}

EXECUTOR_TEST(PatternProduct, OncePackedNeedsNothingOfTheOriginal) {
  const Shape& shape = awkward_shapes().back();
  const Subject subject = subjects().front();
  auto offsets = Array<std::int32_t>::from_vector(exec, shape.offsets);
  auto columns = Array<std::int32_t>::from_vector(exec, shape.columns);
  const ErasedProduct packed =
      subject.make_product(Pattern<>::view(exec, shape.rows, shape.cols, offsets.data(), columns.data())).packed();
  for (Array<std::int32_t> original : {offsets, columns}) {
    const std::vector<std::int32_t> zeros(original.size());
    detail::copy_bytes(Executor::cpu(), zeros.data(), exec, original.data(), 4 * zeros.size());
  }
  EXPECT_TRUE(Trial(subject, shape, Way::apply).passes(packed, exec));
  EXPECT_TRUE(Trial(subject, shape, Way::apply).passes(packed.packed(), exec));
}

EXECUTOR_TEST(PatternProduct, ServesSeveralThreads) {
  // A GPU must take longer over a product than the host does to enqueue it, or two would never meet.
  const Shape shape = with_lengths("a long row", 500'009, {10, exec.is_gpu() ? 12'000'000 : 20'000, 0, 10});
  const Subject subject = subjects().front();
  const ErasedProduct product = subject.make_product(shape.on(exec));
  std::atomic<int> failures = 0;
  const auto multiply = [&](const Trial& trial) {
    // By XOR, adding an odd number of times is adding once.
    for (int i = 0; i < 3; ++i) failures += !trial.passes(product, exec, 21);
  };
  Subject other = subject;  // with another x, and so other partial sums
  other.make_element = [&](std::uint64_t seed, std::byte* element) { subject.make_element(seed + 5, element); };
  const Trial first(subject, shape, Way::apply_add);
  std::thread second(multiply, Trial(other, shape, Way::apply_add));
  multiply(first);
  second.join();
  EXPECT_EQ(failures, 0);
}

EXECUTOR_TEST(PatternProduct, RefusesWrongOperands) {
  const ErasedProduct view = subjects().front().make_product(with_lengths("", 3, {1, 2}).on(exec));
  auto memory = Array<std::uint64_t>::from_vector(exec, std::vector<std::uint64_t>(8));
  std::uint64_t* first = memory.data();
  for (const ErasedProduct& A : {view, view.packed()}) {
    EXPECT_ERROR(A.run(Way::apply, first, 2, first + 4, 2), InvalidArgument,
                 "x has 2 elements but A is 2 x 3; it needs 3");
    EXPECT_ERROR(A.run(Way::apply_add, first, 3, first + 4, 3), InvalidArgument,
                 "y has 3 elements but A is 2 x 3; it needs 2");
    EXPECT_ERROR(A.run(Way::apply_transposed, first, 3, first + 4, 2), InvalidArgument,
                 "its transposed product needs 2");
    EXPECT_ERROR(A.run(Way::apply, first, 3, first + 2, 2), InvalidArgument, "x and y overlap");
    EXPECT_ERROR(A.run(Way::apply, first + 1, 3, first, 2), InvalidArgument, "x and y overlap");
    EXPECT_ERROR(A.run(Way::apply, nullptr, 3, first, 2), InvalidArgument, "x is null");
    EXPECT_NO_THROW(A.run(Way::apply, first, 3, first + 3, 2));
    EXPECT_NO_THROW(A.run(Way::apply, first + 2, 3, first, 2));
    if (std::vector<std::uint64_t> on_host(2); exec.is_gpu()) {
      EXPECT_ERROR(A.run(Way::apply, first, 3, on_host.data(), 2), InvalidArgument, "y is in host memory");
    }
  }
}

}  // namespace
}  // namespace krylith::test
